import { MOST_BARS, barChart } from "./bars.js";

const LEVELS = [
  { under: 0.1, tone: "good", text: "Steady" },
  { under: 0.25, tone: "warning", text: "Moving" },
  { under: Infinity, tone: "bad", text: "Shifted" },
];

export const driftLevel = (index) => LEVELS.find(({ under }) => index < under);

export function driftPlot(drift) {
  const rows = Object.entries(drift?.features ?? {})
    .sort(([, one], [, other]) => other - one)
    .slice(0, MOST_BARS)
    .map(([name, value]) => ({ name, bars: [{ value, look: driftLevel(value).tone }] }));
  if (!rows.length) return null;
  const series = LEVELS.map(({ tone, text }) => ({ look: tone, label: text }));
  const caption = "How far today's data is from what the model learned on. Retrain after a shift.";
  return barChart({ title: "Drift", caption, label: "Population stability index", series }, rows);
}
