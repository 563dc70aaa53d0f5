// Values as people read them. A missing one is a dash.

const LOCALE = "en-GB";
const orDash =
  (format) =>
  (value, ...rest) =>
    value == null ? "–" : format(value, ...rest);

export const count = orDash((value) => Math.round(value).toLocaleString(LOCALE));
export const fixed = orDash((value, digits = 3) => value.toFixed(digits));
export const short = orDash((value) =>
  Math.abs(value) >= 1000 ? count(value) : String(Number(value.toPrecision(3))),
);

/** Shares near either end keep a decimal, so that "0%" and "100%" are not said of what merely comes close. */
export const percent = orDash((share) => {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return `${Number((100 * share).toFixed(share < 0.1 || share > 0.99 ? 1 : 0))}%`;
});

export const day = orDash((time) => new Date(time).toLocaleDateString(LOCALE, { dateStyle: "medium" }));
export const moment = orDash((time) =>
  new Date(time).toLocaleString(LOCALE, { dateStyle: "medium", timeStyle: "short" }),
);

export const plural = (number, noun) => `${count(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;
export const period = (days) =>
  days >= 1 ? `${short(days)} ${days === 1 ? "day" : "days"}` : plural(days * 24 * 60, "minute");

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => capitalised(name.replaceAll("_", " "));

/** The service's messages are clauses. One that starts with a name, such as `top_share`, keeps its case. */
export const sentence = (text) =>
  (/^[a-z]+ /.test(text) ? capitalised(text) : text) + (/[.?]$/.test(text) ? "" : ".");

/** Any JSON value, for a table's cell. */
export const cell = orDash((value) => {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Number.isInteger(value)) return count(value);
  if (typeof value === "number") return Math.abs(value) < 0.001 ? value.toExponential(1) : fixed(value);
  return typeof value === "object" ? JSON.stringify(value) : value;
});
