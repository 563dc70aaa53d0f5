// The fields that apply to a task on a dataset. The service says which they are, and their defaults.

import { checkboxes, field, numberInput, numberOf, select, shareOf, textInput, textOf } from "../forms.js";
import { COUNTERPARTS } from "../terms.js";
import { folded } from "../widgets.js";

/** Each part has a `view`, and `read()` gives its share of the request. */
export function questionFields(defaults, dataset) {
  const parts = (dataset.kind === "table" ? onTable : onEvents)(defaults, dataset).filter(Boolean);
  return {
    view: parts.map((part) => part.view),
    read: () => Object.assign({}, ...parts.map((part) => part.read())),
  };
}

function setting(name, read, label, control, hint) {
  return {
    view: field(label, control, hint),
    read: () => ({ [name]: control.disabled ? undefined : read(control) }),
  };
}

const percentInput = (share) =>
  numberInput({ value: share && Number((100 * share).toFixed(1)), min: 0.1, max: 99.9 });

function onEvents(defaults, { counts }) {
  const days = numberInput({ value: defaults.horizon_days, min: 0.04, max: 3650 });
  const pairs = Object.entries(COUNTERPARTS)
    .filter(([name]) => counts[name] > 0)
    .map(([name, noun]) => [name, `Each customer and ${noun}`]);
  const per = select([["customer", "Each customer"], ...pairs], defaults.per);
  return [
    "horizon_days" in defaults &&
      setting("horizon_days", numberOf, "Days to look ahead", days, "A longer look needs more history."),
    "top_share" in defaults &&
      setting("top_share", shareOf, "Big spenders are the top (%)", percentInput(defaults.top_share)),
    "per" in defaults && pairs.length > 0 && setting("per", textOf, "Predict for", per),
  ];
}

function onTable(defaults, { columns }) {
  const names = Object.keys(columns);
  const target = select([["", "Choose…"], ...names], "", { required: true });
  const ignored = checkboxes(
    "Leave out what is known only after the outcome",
    names.map((name) => [name, name]),
  );
  const text = select([["", "Find it for me"], ...names]);
  return [
    setting("target", textOf, "Column to predict", target),
    "positive" in defaults &&
      setting("positive", textOf, "Value that means yes", textInput(), "By default the rarer of two."),
    "top_share" in defaults && topShareOf(target, columns),
    "text_column" in defaults && setting("text_column", textOf, "Column with the post", text),
    { view: folded("Columns to leave out", ignored.view), read: () => ({ ignore: ignored.chosen() }) },
  ];
}

/** It shows only while the target is a column of numbers. */
function topShareOf(target, columns) {
  const share = percentInput();
  const part = setting("top_share", shareOf, "Or yes is the top (%)", share, "For a column of amounts.");
  const show = () => (part.view.hidden = share.disabled = columns[target.value] !== "number");
  target.addEventListener("change", show);
  show();
  return part;
}
