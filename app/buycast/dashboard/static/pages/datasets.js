import { get } from "../api.js";
import { count, day, moment, words } from "../format.js";
import { card, heading, link, linkButton, muted, table } from "../widgets.js";

const COLUMNS = [
  ["Name", ({ name }) => link(`data/${name}`, name)],
  ["Holds", ({ kind }) => words(kind)],
  ["Rows", ({ rows }) => count(rows), "number"],
  [
    "Period",
    (one) => (one.first_event ? `${day(one.first_event)} to ${day(one.last_event)}` : "–"),
    "unbroken",
  ],
  ["Last changed", (one) => moment(one.updated_at), "unbroken"],
];

export async function datasetsPage() {
  const { datasets } = await get("datasets");
  return [
    heading(
      "Data",
      "The orders, visits and tables that models learn from.",
      linkButton("upload", "Upload a file"),
    ),
    card(
      null,
      datasets.length ? table("Datasets", COLUMNS, datasets) : muted("Nothing has been uploaded yet."),
    ),
  ];
}
