import { h } from "./dom.js";
import { sentence } from "./format.js";

export const link = (address, text) => h("a", { href: `#/${address}` }, text);
export const linkButton = (address, text, look = "primary") =>
  h(`a.button.${look}`, { href: `#/${address}` }, text);
export const badge = (tone, text) => h(`span.badge.${tone}`, text);
export const muted = (...content) => h("p.muted", content);
export const actions = (...content) => h("div.actions", content);

/** `tone` is info, good, warning or bad. */
export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, { role: tone === "bad" ? "alert" : "status" }, content);
export const failure = (error) => notice("bad", sentence(error.message));

export const heading = (title, subtitle, ...buttons) =>
  h("div.heading", h("div", h("h1", title), subtitle && muted(subtitle)), actions(buttons));

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const folded = (title, ...content) => h("details", h("summary", title), h("div.stack", content));

/** Large figures: each is `[label, value, note]`, or false to leave it out. */
export function figures(entries) {
  const figure = ([label, value, note]) =>
    h("div", h("dt", label), h("dd.value", value), note && h("dd.muted", note));
  return h("dl.figures", entries.filter(Boolean).map(figure));
}

/** `columns` are `[title, row => content, class]`; the class "number" aligns one to the right. */
export function table(label, columns, rows) {
  const head = columns.map(([title, , look]) => h("th", { scope: "col", class: look }, title));
  const body = rows.map((row) =>
    h(
      "tr",
      columns.map(([, content, look]) => h("td", { class: look }, content(row))),
    ),
  );
  return h(
    "div.scrolls",
    { role: "region", "aria-label": label, tabindex: 0 },
    h("table", h("thead", h("tr", head)), h("tbody", body)),
  );
}

export const keysOf = (rows) => [...new Set(rows.flatMap(Object.keys))];
