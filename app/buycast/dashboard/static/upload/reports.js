import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { figures, folded, keysOf, notice, table } from "../widgets.js";
import { EVENT_FIELDS } from "./options.js";

export const LAYOUTS = { shopify: "a Shopify order export", woocommerce: "a WooCommerce order export" };
const MOST_COLUMNS = 50;

export function previewReport(preview) {
  const { kind, layout, columns, rows } = preview;
  const isEvents = kind === "events";
  const title = (name) => [
    isEvents ? (EVENT_FIELDS[name] ?? name) : name,
    Object.hasOwn(columns, name) && h("small", isEvents ? `from “${columns[name]}”` : columns[name]),
  ];
  // An order line's event id is made up by the reader, and says nothing.
  const names = keysOf(rows).filter((name) => !isEvents || name !== "event_id" || name in columns);
  const shown = names
    .slice(0, MOST_COLUMNS)
    .map((name) => [title(name), (row) => String(row[name] ?? ""), "clipped"]);
  return [
    h(
      "p",
      isEvents
        ? `This is read as ${LAYOUTS[layout] ?? "events"}. Other columns, such as names and addresses, are not stored.`
        : "This is read as a table, with one example on each row. If it lists orders, name its customer and time " +
            "columns under the reading options.",
    ),
    rows.length > 0 && table("The first rows", shown, rows),
    rejections(preview, `of the first ${plural(preview.rows_read, "row")} would be left out`),
  ];
}

export function receiptReport(receipt) {
  return [
    figures([
      ["Rows read", count(receipt.rows_read)],
      ["Stored", count(receipt.rows_stored)],
      ["Already there", count(receipt.rows_duplicate)],
      ["Left out", count(receipt.rows_rejected)],
      ...(receipt.rows_withdrawn ? [["Withdrawn", count(receipt.rows_withdrawn)]] : []),
    ]),
    rejections(receipt, `of ${plural(receipt.rows_read, "row")} could not be used`),
  ];
}

function rejections({ rows_rejected: total, rejected_causes: causes, rejected }, ending) {
  if (!total) return null;
  const columns = [
    ["Line", (row) => count(row.line), "number"],
    ["Cause", (row) => row.cause],
  ];
  return notice(
    "warning",
    h("p", `${count(total)} ${ending}:`),
    h(
      "ul",
      Object.entries(causes).map(([cause, rows]) => h("li", `${plural(rows, "row")}: ${cause}`)),
    ),
    folded("The first such lines", table("Rejected lines", columns, rejected)),
  );
}
