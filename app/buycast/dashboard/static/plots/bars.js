import { svg } from "../dom.js";
import { WIDTH, axis, clipped, figure, rule, scale, text, tip, widthOf } from "./frame.js";

const [RIGHT, ROW, FOOT, MOST_LETTERS] = [WIDTH - 22, 25, 44, 30];
export const MOST_BARS = 10;

/** Bars that lie on their side. A row is `{ name, bars }`, and a bar `{ value, look }`. */
export function barChart({ label, format, ...card }, rows) {
  const values = rows.flatMap(({ bars }) => bars.map(({ value }) => value ?? 0));
  const across = axis(label, Math.min(0, ...values), Math.max(0, ...values), format);
  const left =
    12 +
    widthOf(
      rows.map(({ name }) => name),
      MOST_LETTERS,
    );
  const [x, bottom] = [scale(across, left, RIGHT), ROW * rows.length];
  function draw({ name, bars }, place) {
    const [top, thickness] = [ROW * place + 4, (ROW - 8) / bars.length];
    const bar = ({ value, look }, order) =>
      value != null &&
      svg(
        `rect.${look}`,
        {
          x: x(Math.min(0, value)),
          y: top + order * thickness,
          width: Math.abs(x(value) - x(0)),
          height: thickness - 1,
          rx: 2,
        },
        tip(`${name}: ${across.format(value)}`),
      );
    return [text(left - 8, ROW * (place + 0.5), clipped(name, MOST_LETTERS), "end.label"), bars.map(bar)];
  }
  return figure(
    { ...card, height: bottom + FOOT },
    across.ticks.map((tick) => [
      rule(x(tick), 0, x(tick), bottom),
      text(x(tick), bottom + 12, across.format(tick)),
    ]),
    rows.map(draw),
    text((left + RIGHT) / 2, bottom + FOOT - 10, label, "middle.label"),
  );
}
