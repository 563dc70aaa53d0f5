import { axis, figure, having, plane } from "./frame.js";

export function convergencePlot(all) {
  const series = having(all, ({ details }) => details.convergence);
  if (!series.length) return null;
  const values = series.flatMap(({ data }) => data);
  const steps = Math.max(5, ...series.map(({ data }) => data.length));
  const { axes, dotted } = plane(
    axis("Step of the search", 0, steps),
    axis("Best fitness so far", Math.min(...values), Math.max(...values), (value) =>
      String(Number(value.toFixed(5))),
    ),
  );
  return figure(
    {
      title: "Convergence",
      caption: "The search for the best settings. A flat end means it settled.",
      series,
    },
    axes,
    series.toReversed().map(({ look, data }) =>
      dotted(
        look,
        data.map((value, place) => [place + 1, value]),
      ),
    ),
  );
}
