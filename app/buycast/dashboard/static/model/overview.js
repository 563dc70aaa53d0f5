import { get, path } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { field, select } from "../forms.js";
import { go } from "../navigation.js";
import { calibrationPlot } from "../plots/calibration.js";
import { confusionPlot } from "../plots/confusion.js";
import { convergencePlot } from "../plots/convergence.js";
import { importancePlot } from "../plots/importance.js";
import { liftPlot } from "../plots/lift.js";
import { rocPlot } from "../plots/roc.js";
import { tgiPlot } from "../plots/tgi.js";
import { card, notice } from "../widgets.js";
import { recordTables } from "./records.js";
import { verdict } from "./verdict.js";

export async function overviewTab({ model, version, query }) {
  const other = query.get("compare")
    ? await get(path`models/${model.name}/versions/${query.get("compare")}`)
    : null;
  const compared = [version, other]
    .filter(Boolean)
    .map((one, place) => ({ ...one, label: `Version ${one.version}`, look: place ? "second" : "first" }));
  const all = [
    ...compared,
    { label: "Simple rule", look: "baseline", metrics: version.baseline, details: {} },
  ];
  const apart =
    other && ["as_of", "rows"].some((name) => other.validation[name] !== version.validation[name]);
  return [
    model.versions.length > 1 && pickers(model, version, other),
    !version.live &&
      notice("info", `Version ${version.version} is not live. The Versions tab can make it so.`),
    card(null, verdict(version)),
    apart && notice("info", "These versions were tested on different cases, which may not be equally hard."),
    h(
      "div.cards.halves",
      liftPlot(all),
      importancePlot(compared),
      rocPlot(all),
      calibrationPlot(compared),
      compared.map(confusionPlot),
      compared.map(tgiPlot),
      convergencePlot(compared),
    ),
    recordTables(version, all),
  ];
}

function pickers({ name, versions }, version, other) {
  const option = (one) => [
    one.version,
    `Version ${one.version}, ${day(one.created_at)}${one.live ? " (live)" : ""}`,
  ];
  function onchange() {
    go(`models/${name}?version=${shown.value}&compare=${rival.value === shown.value ? "" : rival.value}`);
  }
  const others = versions.filter((one) => one.version !== version.version).map(option);
  const shown = select(versions.map(option), version.version, { id: "shown-version", onchange });
  const rival = select([["", "No other version"], ...others], other?.version, {
    id: "other-version",
    onchange,
  });
  return h("div.pickers", field("Show", shown), field("Compare with", rival));
}
