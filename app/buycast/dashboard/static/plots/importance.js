import { percent } from "../format.js";
import { MOST_BARS, barChart } from "./bars.js";
import { having } from "./frame.js";

export function importancePlot(all) {
  const series = having(all, ({ details }) => details.importance);
  if (!series.length) return null;
  const rows = series[0].data.slice(0, MOST_BARS).map(({ feature: name }) => ({
    name,
    bars: series.map(({ look, data }) => ({
      look,
      value: data.find(({ feature }) => feature === name)?.share,
    })),
  }));
  const caption = "What moves the scores most.";
  return barChart(
    { title: "Importance", caption, label: "Share of the effect", format: percent, series },
    rows,
  );
}
