import { percent } from "../format.js";
import { axis, figure, having, plane } from "./frame.js";

export function calibrationPlot(all) {
  const series = having(all, ({ metrics }) =>
    metrics.calibration?.map((bin) => [bin.predicted, bin.observed]),
  );
  if (!series.length) return null;
  const most = Math.max(...series.flatMap(({ data }) => data.flat()));
  const across = axis("Predicted chance", 0, most, percent);
  const { axes, line, dotted } = plane(across, { ...across, label: "How often it happened" });
  return figure(
    { title: "Calibration", caption: "On the diagonal, a chance of 30% comes true 30% of the time.", series },
    axes,
    line("guide", [
      [0, 0],
      [across.high, across.high],
    ]),
    series.toReversed().map(({ look, data }) => dotted(look, data)),
  );
}
