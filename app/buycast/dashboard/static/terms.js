// The service's names in a shop owner's words. A name that is missing here is shown as it is.

import { fixed, percent, period, words } from "./format.js";

// `name` is what the training form suggests for the model.
export const TASKS = {
  repeat_purchase: { title: "Repeat purchase", name: "repeat-buyers", did: "bought again" },
  purchase_intent: { title: "Purchase intent", name: "likely-buyers", did: "bought" },
  purchasing_power: { title: "Purchasing power", name: "big-spenders", did: "became top spenders" },
  next_action: { title: "Next action", name: "next-action" },
  social_behavior: { title: "Social behaviour", name: "post-classes" },
};
export const COUNTERPARTS = { brand: "brand", category: "category", item_id: "item" };

const METRICS = {
  roc_auc: { title: "AUC", means: "AUC is how often a yes ranks above a no: 0.5 is chance, 1 is perfect." },
  log_loss: {
    title: "Log loss",
    means: "Log loss is how surprising the outcomes were: lower is better.",
    lowerIsBetter: true,
  },
  macro_f1: {
    title: "Macro F1",
    means: "Macro F1 is how well each class is found, on average: 1 is perfect.",
  },
  pr_auc: { title: "Average precision" },
  f1: { title: "F1" },
  g_mean: { title: "G-mean" },
};
const BASELINES = { recency: "most recent first", "majority class": "always the commonest answer" };

export const taskTitle = (task) => TASKS[task]?.title ?? words(task);
export const metric = (name) => METRICS[name] ?? { title: words(name) };
export const headlineOf = (version, metrics = version.metrics) => fixed(metrics?.[version.headline]);
export const baselineName = ({ baseline }) => BASELINES[baseline.name] ?? baseline.name ?? "none";
export const isOnTable = (version) => version.parameters.target != null;
export const classesOf = (version) => Object.keys(version.metrics.per_class ?? {});

/** What a training request asks. */
export function question({ task, target, per, horizon_days: days, top_share: share }) {
  if (target != null) return `${taskTitle(task)}: predicts the column “${target}”`;
  if (days == null) return `${taskTitle(task)}: what each visitor does next`;
  const from = per === "customer" ? "" : ` from each ${COUNTERPARTS[per]}`;
  const verb = task === "repeat_purchase" ? "buy again" : "buy";
  return `Who will ${share ? `be in the top ${percent(share)} by spend` : verb}${from} in the next ${period(days)}?`;
}
