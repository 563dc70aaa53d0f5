import { percent } from "../format.js";
import { axis, figure, having, plane } from "./frame.js";

export function rocPlot(all) {
  const series = having(all, ({ metrics }) => metrics.roc_curve);
  if (!series.length) return null;
  const { axes, line } = plane(
    axis("Share of the noes picked", 0, 1, percent),
    axis("Share of the yeses found", 0, 1, percent),
  );
  return figure(
    {
      title: "ROC curve",
      caption: "The nearer the top left corner, the better. The diagonal is chance.",
      series,
    },
    axes,
    line("guide", [
      [0, 0],
      [1, 1],
    ]),
    series.toReversed().map(({ look, data }) => line(look, data)),
  );
}
