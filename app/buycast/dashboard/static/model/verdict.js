// How good a version is, in plain words.

import { h } from "../dom.js";
import { count, day, fixed, percent, period, sentence } from "../format.js";
import { TASKS, baselineName, headlineOf, isOnTable, metric } from "../terms.js";
import { figures, muted, notice } from "../widgets.js";

/** A lead counts only if the baseline lies outside the 95% interval. */
export function judgement({ headline, metrics, baseline }) {
  const [interval, rival] = [metrics[`${headline}_interval`], baseline[headline]];
  if (!interval || rival == null) return { tone: "neutral", brief: "Too little data to judge" };
  if (headline === "roc_auc" && interval[0] <= 0.5)
    return { tone: "bad", brief: "Not clearly better than chance" };
  const leads = interval.map((bound) => (metric(headline).lowerIsBetter ? rival - bound : bound - rival));
  if (Math.min(...leads) > 0) return { tone: "good", brief: "Better than a simple rule" };
  if (Math.max(...leads) < 0) return { tone: "bad", brief: "Worse than a simple rule" };
  return { tone: "warning", brief: "About as good as a simple rule" };
}

/** The share of yeses among the tenth that was ranked highest. */
const topRate = (lift, rate) => (lift && rate != null ? Math.min(1, lift[0] * rate) : null);

export function verdict(version) {
  const { headline, metrics, validation, warnings, promotion } = version;
  const { tone, brief } = judgement(version);
  const interval = metrics[`${headline}_interval`];
  const hitRate = metrics.next_item?.hit_rate_at_10;
  const window = validation.as_of
    ? `from after ${day(validation.as_of)}, looking ${period(validation.horizon_days)} ahead`
    : `that it had not learned from (${validation.method})`;
  return [
    h(`h2.verdict.${tone}`, brief),
    h("p.lead", story(version)),
    figures([
      [
        metric(headline).title,
        headlineOf(version),
        interval && `likely ${fixed(interval[0])} to ${fixed(interval[1])}`,
      ],
      ["Simple rule", headlineOf(version, version.baseline), baselineName(version)],
      metrics.lift && ["Top 10%", `${fixed(metrics.lift[0], 1)}×`, "the average rate"],
      hitRate != null && ["Next item", percent(hitRate), "was among its top 10"],
      metrics.calibration_error != null && [
        "Chances are off by",
        `${fixed(100 * metrics.calibration_error, 1)} points`,
        "on average",
      ],
    ]),
    muted(
      metric(headline).means && `${metric(headline).means} `,
      `Tested on ${count(validation.rows)} cases ${window}.`,
    ),
    warnings.map((warning) => notice("warning", sentence(warning))),
    muted(
      `${promotion.promoted ? "It went live" : "It did not go live"} after training. ${sentence(promotion.reason)}`,
    ),
  ];
}

function story(version) {
  const { metrics, baseline, task } = version;
  const top = topRate(metrics.lift, metrics.base_rate);
  if (top != null) {
    const did = (!isOnTable(version) && TASKS[task]?.did) || "were a yes";
    const rival = topRate(baseline.lift, metrics.base_rate);
    return [
      `Of the 10% that it ranked highest, ${percent(top)} ${did}, against ${percent(metrics.base_rate)} overall.`,
      rival != null && ` A simple rule (${baselineName(version)}) reached ${percent(rival)}.`,
    ];
  }
  if (metrics.accuracy == null) return null;
  return [
    `Its answer was right ${percent(metrics.accuracy)} of the time.`,
    baseline.accuracy != null &&
      ` A simple rule (${baselineName(version)}) was right ${percent(baseline.accuracy)} of the time.`,
  ];
}
