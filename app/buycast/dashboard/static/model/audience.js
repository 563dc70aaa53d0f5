import { download, get, path } from "../api.js";
import { fill, h } from "../dom.js";
import { cell, fixed, percent } from "../format.js";
import { field, fieldGrid, form, numberInput, numberOf, select, shareOf, textOf } from "../forms.js";
import { classesOf, isOnTable } from "../terms.js";
import { card, keysOf, link, muted, notice, table } from "../widgets.js";

const PREVIEW_ROWS = 10;
// Each way to cut the list, by the query's name for it.
const CUTS = {
  top_share: {
    title: "The top share",
    label: "Share (%)",
    read: shareOf,
    limits: { value: 10, min: 0.01, max: 100 },
  },
  top: {
    title: "A number from the top",
    label: "How many",
    read: numberOf,
    limits: { value: 500, min: 1, step: 1 },
  },
  min_probability: {
    title: "All above a chance",
    label: "Least chance (%)",
    read: shareOf,
    limits: { value: 50, min: 0, max: 100 },
  },
};

export function audienceTab({ model, version }) {
  const [sized, result] = [h("div"), h("div.stack.wide")];
  let size;
  function showSize() {
    size = numberInput({ required: true, ...CUTS[cut.value].limits });
    fill(sized, field(CUTS[cut.value].label, size));
  }
  const cut = select(
    Object.entries(CUTS).map(([name, { title }]) => [name, title]),
    "top_share",
    { onchange: showSize },
  );
  const reasons = select([[0, "None"], 1, 2, 3, 5], 3);
  const classes = classesOf(version);
  const rankBy = select(
    classes,
    classes.find((name) => name.startsWith("purchase")),
  );
  const format = select([
    ["csv", "CSV, for spreadsheets"],
    ["parquet", "Parquet"],
    ["json", "JSON"],
  ]);
  const previewer = h("button.plain", "Preview");

  async function onSubmit(pressed) {
    fill(result);
    const route = path`models/${model.name}/scores`;
    const query = {
      [cut.value]: CUTS[cut.value].read(size),
      reasons: reasons.value,
      rank_by: textOf(rankBy),
      version: version.version,
    };
    if (pressed === previewer) {
      const rows = await get(route, {
        ...query,
        top: Math.min(query.top ?? PREVIEW_ROWS, PREVIEW_ROWS),
        format: "json",
      });
      fill(
        result,
        card("The top of the list", rows.length ? preview(rows, version) : muted("Nobody is in this list.")),
      );
    } else {
      fill(
        result,
        notice("good", `Downloaded ${await download(route, { ...query, format: format.value })}.`),
      );
    }
  }

  showSize();
  const fields = fieldGrid(
    field("Who", cut),
    sized,
    classes.length > 0 && field("Most likely to be", rankBy),
    field("Reasons for each", reasons),
    field("File type", format),
  );
  const about = `Version ${version.version} ranks the dataset “${version.dataset}”, with the likeliest first.`;
  return [
    card("Download a list", muted(about), form({ submit: "Download", onSubmit, beside: previewer }, fields)),
    result,
  ];
}

function preview(rows, version) {
  const lookup = (id) => `models/${version.model}/lookup?${new URLSearchParams({ customer: id })}`;
  function column(name) {
    if (name === "customer_id" && !isOnTable(version))
      return [name, (row) => link(lookup(row[name]), row[name]), "clipped"];
    if (name.startsWith("probability")) return [name, (row) => percent(row[name]), "number"];
    if (name === "percentile") return [name, (row) => fixed(row[name], 1), "number"];
    return [name, (row) => cell(row[name]), name.startsWith("reason_") ? "prose" : "clipped"];
  }
  return table("The top of the list", keysOf(rows).map(column), rows);
}
