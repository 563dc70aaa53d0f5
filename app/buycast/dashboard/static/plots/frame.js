// What the plots share. A plot takes series, each `{ label, look, metrics, details }` with `look` as its CSS
// class, and gives null if none of them has its data.

import { h, svg } from "../dom.js";
import { short } from "../format.js";

export const [WIDTH, HEIGHT] = [480, 290];
const [RIGHT, TOP, BOTTOM] = [WIDTH - 22, 12, HEIGHT - 48];

/** A card with a drawing, a caption and a legend. */
export function figure({ title, caption, series = [], height = HEIGHT }, ...marks) {
  return h(
    "figure.card.plot",
    h("figcaption", h("h2", title), h("p.muted", caption)),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": `${title}. ${caption}` },
      marks,
    ),
    series.length > 1 &&
      h(
        "ul.legend",
        series.map(({ label, look }) => h(`li.${look}`, label)),
      ),
  );
}

/** The series for which `pick` finds something, with that as their `data`. */
export const having = (series, pick) =>
  series.map((one) => ({ ...one, data: pick(one) })).filter(({ data }) => data?.length);

/** An axis with round ticks that cover `low` to `high`. */
export function axis(label, low, high, format = short) {
  if (high - low < 1e-9) [low, high] = low ? [low - 0.01, high + 0.01] : [0, 1];
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((size) => (high - low) / (size * power) <= 6);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const ticks = Array.from({ length: last - first + 1 }, (_, place) =>
    Number(((first + place) * step).toPrecision(12)),
  );
  return { label, format, ticks, low: ticks[0], high: ticks.at(-1) };
}

export const scale =
  ({ low, high }, from, to) =>
  (value) =>
    from + ((value - low) / (high - low)) * (to - from);
export const text = (x, y, content, look = "middle") => svg(`text.${look}`, { x, y }, content);
export const rule = (x1, y1, x2, y2, look = "grid") => svg(`line.${look}`, { x1, y1, x2, y2 });
export const tip = (content) => svg("title", content);
export const upright = (x, y, content) =>
  svg("text.middle.label", { transform: `translate(${x} ${y}) rotate(-90)` }, content);

/** About how wide the longest of these texts is drawn. */
export const widthOf = (texts, most = Infinity) =>
  7.5 * Math.min(most, Math.max(...texts.map(({ length }) => length)));

/** A name cut to fit. Pointing at it shows all of it. */
export function clipped(name, most) {
  const letters = [...name];
  return letters.length > most ? [`${letters.slice(0, most - 1).join("")}…`, tip(name)] : name;
}

/** Two labelled axes, and the functions that place values on them. */
export function plane(across, up) {
  const left = 38 + widthOf(up.ticks.map((tick) => up.format(tick)));
  const [x, y] = [scale(across, left, RIGHT), scale(up, BOTTOM, TOP)];
  const axes = [
    up.ticks.map((tick) => [
      rule(left, y(tick), RIGHT, y(tick)),
      text(left - 8, y(tick), up.format(tick), "end"),
    ]),
    across.ticks.map((tick) => text(x(tick), BOTTOM + 14, across.format(tick))),
    text((left + RIGHT) / 2, HEIGHT - 10, across.label, "middle.label"),
    upright(10, (TOP + BOTTOM) / 2, up.label),
  ];
  const line = (look, points) =>
    svg(`polyline.${look}`, { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") });
  const dot = (look, [a, b]) =>
    svg(`circle.${look}`, { cx: x(a), cy: y(b), r: 3.5 }, tip(`${across.format(a)}: ${up.format(b)}`));
  return {
    x,
    y,
    axes,
    line,
    dotted: (look, points) => [line(look, points), points.map((point) => dot(look, point))],
  };
}
