import { get, path, put, remove } from "../api.js";
import { moment, short } from "../format.js";
import { field, form, numberOf, select } from "../forms.js";
import { refresh } from "../navigation.js";
import { card, muted } from "../widgets.js";

const INTERVALS = [
  [24, "Every day"],
  [168, "Every week"],
  [720, "Every 30 days"],
];

export async function scheduleCard(name) {
  const route = path`models/${name}/schedule`;
  const {
    every_hours: hours,
    next_run_at: next,
    last_run_at: last,
    last_outcome: outcome,
  } = await get(route);
  const unusual =
    hours && !INTERVALS.some(([value]) => value === hours) ? [[hours, `Every ${short(hours)} hours`]] : [];
  const interval = select([["", "Never"], ...INTERVALS, ...unusual], hours);
  async function onSubmit() {
    await (interval.value ? put(route, { every_hours: numberOf(interval) }) : remove(route));
    refresh("The schedule is saved.");
  }
  return card(
    "Keep it fresh",
    muted("Retraining is skipped when no data is new. A new version goes live unless it is clearly worse."),
    form(
      { submit: "Save schedule", onSubmit },
      field("Retrain", interval, next && `Next run: ${moment(next)}.`),
    ),
    last && muted(`Last run, ${moment(last)}: ${outcome}.`),
  );
}
