import { MOST_BARS, barChart } from "./bars.js";

const SIDES = [
  { key: "positive", label: "Yes", look: "first" },
  { key: "negative", label: "No", look: "baseline" },
];
const contrast = ({ positive, negative }) =>
  Math.abs(positive - negative) / (Math.abs(positive) + Math.abs(negative) || 1);

export function tgiPlot({ label, details: { tgi_profile: profile }, parameters }) {
  if (!profile?.length) return null;
  const rows = profile
    .toSorted((one, other) => contrast(other) - contrast(one))
    .slice(0, MOST_BARS)
    .sort((one, other) => other.positive - one.positive)
    .map((row) => ({ name: row.category, bars: SIDES.map(({ key, look }) => ({ look, value: row[key] })) }));
  // A table's columns need not be indexes.
  const measure = parameters.target == null ? "Target group index (100 is average)" : "Mean of the column";
  const caption = `${label}: where the yeses and the noes differ most.`;
  return barChart({ title: "TGI profile", caption, label: measure, series: SIDES }, rows);
}
