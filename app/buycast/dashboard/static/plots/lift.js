import { svg } from "../dom.js";
import { short } from "../format.js";
import { axis, figure, having, plane, tip } from "./frame.js";

const times = (value) => `${short(value)}×`;

export function liftPlot(all) {
  const series = having(all, ({ metrics }) => metrics.lift);
  if (!series.length) return null;
  const ticks = series[0].data.map((_, place) => place + 1);
  const across = {
    label: "Tenths of the ranking, likeliest first",
    ticks,
    low: 0.5,
    high: ticks.length + 0.5,
    format: String,
  };
  const { x, y, axes, line } = plane(
    across,
    axis("Rate against the average", 0, Math.max(...series.flatMap(({ data }) => data)), times),
  );
  const width = (0.76 * (x(2) - x(1))) / series.length;
  const bars = ({ label, look, data }, order) =>
    data.map((value, place) =>
      svg(
        `rect.${look}`,
        { x: x(place + 0.62) + order * width, y: y(value), width: width - 1, height: y(0) - y(value), rx: 2 },
        tip(`${label}: ${times(value)}`),
      ),
    );
  return figure(
    { title: "Lift", caption: "How much more often each tenth was a yes than the average.", series },
    axes,
    series.map(bars),
    line("guide", [
      [across.low, 1],
      [across.high, 1],
    ]),
  );
}
