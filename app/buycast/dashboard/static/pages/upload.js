import { path, sendFile } from "../api.js";
import { fill, h } from "../dom.js";
import { percent } from "../format.js";
import { field, form, nameInput } from "../forms.js";
import { readingOptions } from "../upload/options.js";
import { LAYOUTS, previewReport, receiptReport } from "../upload/reports.js";
import { actions, card, failure, heading, linkButton, muted } from "../widgets.js";

const OVERLAPS = {
  events: "Rows that an earlier export brought are not stored twice, and cancelled orders are withdrawn.",
  table: "Send the new rows, or the whole table again with them: the earlier ones are not stored twice.",
};

export async function uploadPage({ query }) {
  const stage = h("div.stack.wide");
  function onchange() {
    if (picker.files.length) review(picker.files[0], query.get("dataset"), stage);
    else fill(stage);
  }
  const picker = h("input", { type: "file", onchange });
  const hint =
    "A Shopify or WooCommerce order export, or any CSV, Excel, Parquet or JSON Lines file. It may be zipped.";
  return [
    heading("Upload a file", "You see how it will be read before anything is stored."),
    card(null, field("File", picker, hint)),
    stage,
  ];
}

/** Previews the file until it can be read, and then offers to import it. */
function review(file, dataset, stage) {
  const options = readingOptions();
  const [status, outcome] = [h("div.stack.wide"), h("div.stack.wide")];
  const settings = card(null, form({ submit: "Read again", look: "plain", onSubmit: preview }, options.view));
  const own = h("div.stack.wide", status, outcome, settings);

  /** The reply, or null after showing why there is none. */
  async function send(route, chosen) {
    const [bar, text] = [h("progress", { "aria-label": "Upload" }), muted("Sending the file…")];
    fill(status, card(null, text, bar));
    outcome.hidden = settings.hidden = true;
    try {
      const reply = await sendFile(route, file, chosen, (share) => {
        text.textContent = share < 1 ? `Sending the file: ${percent(share)}` : "Reading the file…";
        if (share < 1) bar.value = share;
        else bar.removeAttribute("value");
      });
      fill(status);
      return reply;
    } catch (error) {
      fill(status, failure(error));
      options.offer(error.message);
      return null;
    } finally {
      outcome.hidden = settings.hidden = false;
    }
  }

  async function preview() {
    const chosen = options.read();
    fill(outcome);
    const read = await send("preview", chosen);
    if (!read) return;
    options.suggestColumns(read.kind === "table" ? Object.keys(read.columns) : Object.values(read.columns));
    const name = nameInput(dataset ?? suggestedName(file, read));
    const hint = `A name that exists is added to. ${OVERLAPS[read.kind]}`;
    const onSubmit = () => store(name.value, chosen);
    fill(
      outcome,
      card(
        "Preview",
        previewReport(read),
        form({ submit: "Import", onSubmit }, field("Dataset name", name, hint)),
      ),
    );
  }

  async function store(name, chosen) {
    dataset = name;
    const receipt = await send(path`datasets/${name}/files`, chosen);
    if (!receipt) return;
    const next = actions(
      linkButton(`train?dataset=${name}`, "Train a model"),
      linkButton(`data/${name}`, "See the dataset", "plain"),
    );
    fill(own, card(`Imported into ${name}`, receiptReport(receipt), next));
    next.firstChild.focus();
  }

  fill(stage, own);
  preview();
}

/** A shop's exports go to one name, so that next week's joins this week's. */
function suggestedName(file, { layout }) {
  if (layout in LAYOUTS) return "orders";
  const stem = file.name.split(".")[0];
  const name = (stem.match(/[A-Za-z0-9]+/g) ?? []).join("-").slice(0, 60);
  const whole = (stem || file.name).normalize();
  if (name && !/(?![\0-\u024f])\p{L}/u.test(whole)) return name;
  // Where a dataset's name cannot spell the file's, the command line's checksum keeps it apart from other files.
  const checksum = new TextEncoder().encode(whole).reduce((sum, byte) => (sum * 256 + byte) % 4294967291, 0);
  return `${name || "data"}-${checksum.toString(16)}`;
}
