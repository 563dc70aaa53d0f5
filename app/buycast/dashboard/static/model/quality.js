import { get, isAdmin, path, post } from "../api.js";
import { h } from "../dom.js";
import { count, day, fixed, moment, percent } from "../format.js";
import { form } from "../forms.js";
import { follow } from "../jobs.js";
import { refresh } from "../navigation.js";
import { calibrationPlot } from "../plots/calibration.js";
import { driftLevel, driftPlot } from "../plots/drift.js";
import { liftPlot } from "../plots/lift.js";
import { headlineOf, metric } from "../terms.js";
import { badge, card, figures, muted, table } from "../widgets.js";
import { scheduleCard } from "./schedule.js";

export async function qualityTab({ model, version, signal }) {
  const [{ versions }, schedule] = await Promise.all([
    get(path`models/${model.name}/quality`),
    isAdmin() && scheduleCard(model.name),
  ]);
  const own = versions.find((one) => one.version === version.version);
  const earlier = versions.filter((one) => one !== own);
  async function onSubmit() {
    const job = await follow(await post(path`models/${model.name}/quality`), signal);
    if (job?.error) throw new Error(job.error);
    if (job) refresh("Checked against all the data that has arrived.");
  }
  const series = [
    { label: "Since going live", look: "first", metrics: own?.realised ?? {} },
    { label: "In its test", look: "baseline", metrics: version.metrics },
  ];
  return [
    card(
      `Version ${version.version} on newer data`,
      own ? summary(version, own) : muted("This version has never been live."),
      isAdmin() && form({ submit: "Check now", look: "plain", onSubmit }),
    ),
    h(
      "div.cards.halves",
      own?.realised && [liftPlot(series), calibrationPlot(series)],
      driftPlot(own?.drift),
      schedule,
    ),
    earlier.length > 0 && card("Other versions that have been live", history(model, earlier)),
  ];
}

function summary(version, { realised, drift, due, as_of: asOf, assessed_at: checked }) {
  const { title } = metric(version.headline);
  const awaited = due
    ? `once the uploaded events reach past ${day(due)}`
    : "once new rows with their outcomes are uploaded";
  return [
    h(
      "p",
      realised
        ? `Its predictions${asOf ? ` of ${day(asOf)}` : ""} were checked against what then happened, in ${count(realised.rows)} cases.`
        : `Its predictions can be checked against what really happened ${awaited}.`,
    ),
    figures([
      realised && [
        `${title} since going live`,
        headlineOf(version, realised),
        `${headlineOf(version)} in its test`,
      ],
      realised?.lift && ["Top 10%", `${fixed(realised.lift[0], 1)}×`, "the average rate"],
      realised?.base_rate != null && [
        "Real rate",
        percent(realised.base_rate),
        `${percent(realised.mean_probability)} predicted`,
      ],
      drift && ["Drift of the scores", fixed(drift.scores, 2), driftBadge(drift)],
    ]),
    checked && muted(`Last checked ${moment(checked)}. New data is checked every hour.`),
  ];
}

function driftBadge({ scores }) {
  const { tone, text } = driftLevel(scores);
  return badge(tone, text);
}

function history(model, assessed) {
  const trained = (one) => model.versions.find(({ version }) => version === one.version);
  const columns = [
    ["Version", (one) => `Version ${one.version}`, "unbroken"],
    ["Measure", (one) => metric(trained(one).headline).title],
    ["In its test", (one) => headlineOf(trained(one)), "number"],
    ["Since going live", (one) => headlineOf(trained(one), one.realised), "number"],
    ["Predictions of", (one) => day(one.as_of), "unbroken"],
    ["Drift", (one) => (one.drift ? driftBadge(one.drift) : "–")],
  ];
  return table("Other versions", columns, assessed);
}
