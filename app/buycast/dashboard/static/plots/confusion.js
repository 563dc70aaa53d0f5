import { svg } from "../dom.js";
import { count } from "../format.js";
import { HEIGHT, WIDTH, clipped, figure, text, tip, upright, widthOf } from "./frame.js";

const [RIGHT, BOTTOM, MOST_LETTERS] = [WIDTH - 4, HEIGHT - 48, 12];
// More classes than this leave no room for text, which then shows on pointing at a cell.
const MOST_LABELLED = 10;

export function confusionPlot({ label, look, metrics: { confusion } }) {
  if (!confusion) return null;
  const { classes, counts } = confusion;
  const left = 38 + widthOf(classes, MOST_LETTERS);
  const [width, height] = [(RIGHT - left) / classes.length, BOTTOM / classes.length];
  const labelled = classes.length <= MOST_LABELLED;
  function cells(row, actual) {
    const total = row.reduce((sum, cases) => sum + cases) || 1;
    return row.map((cases, answered) => {
      const [x, y] = [left + answered * width, actual * height];
      return svg(
        "g",
        tip(`${classes[actual]}, answered ${classes[answered]}: ${count(cases)}`),
        svg(`rect.${look}`, {
          x,
          y,
          width: 0.97 * width,
          height: 0.96 * height,
          rx: 4,
          "fill-opacity": 0.05 + (0.45 * cases) / total,
        }),
        labelled && text(x + width / 2, y + height / 2, count(cases), "middle.strong"),
      );
    });
  }
  const names = (name, place) => [
    text(left - 8, (place + 0.5) * height, clipped(name, MOST_LETTERS), "end"),
    text(left + (place + 0.5) * width, BOTTOM + 12, clipped(name, Math.floor(width / 7))),
  ];
  return figure(
    { title: "Confusion", caption: `${label}: the answers on the diagonal were right.` },
    counts.map(cells),
    labelled && classes.map(names),
    text((left + RIGHT) / 2, HEIGHT - 10, "The model's answer", "middle.label"),
    upright(10, BOTTOM / 2, "What happened"),
  );
}
