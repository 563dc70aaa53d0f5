// What training recorded, as tables. Methods differ in what they record, so the columns come from the rows.

import { cell } from "../format.js";
import { metric } from "../terms.js";
import { card, folded, keysOf, table } from "../widgets.js";

const DETAILS = {
  screening: "Screening: which columns differ between yes and no",
  relief: "Relief weights of the columns",
  learner_fitness: "Fitness of each learner",
  layers: "Layers of the cascade",
};

export function recordTables({ leaderboard, details, parameters }, series) {
  const settings = Object.entries({ ...parameters, tuned: details.parameters })
    .filter(([, value]) => value != null && !(typeof value === "object" && !Object.keys(value).length))
    .map(([setting, value]) => ({ setting, value }));
  return card(
    "In detail",
    folded("All measures", measures(series)),
    records("Leaderboard: the candidates on validation data", leaderboard),
    Object.entries(DETAILS).map(([name, title]) => records(title, details[name])),
    records("Settings", settings),
  );
}

function measures(series) {
  const names = Object.keys(series[0].metrics).filter((name) => typeof series[0].metrics[name] === "number");
  const values = series.map(({ label, metrics }) => [label, (name) => cell(metrics[name]), "number"]);
  return table("All measures", [["Measure", (name) => metric(name).title], ...values], names);
}

function records(title, rows) {
  if (!rows?.length) return null;
  const isNumber = (name) => rows.every((row) => typeof (row[name] ?? 0) === "number");
  const columns = keysOf(rows).map((name) => [
    metric(name).title,
    (row) => cell(row[name]),
    isNumber(name) && "number",
  ]);
  return folded(title, table(title, columns, rows));
}
