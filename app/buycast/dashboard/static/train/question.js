// The fields that apply to a task on a dataset. Each part has a `view`, and `read()` gives its share of the request.

import { checkboxes, field, numberInput, numberOf, select, shareOf, textInput, textOf } from "../forms.js";
import { COUNTERPARTS, TASKS } from "../terms.js";
import { folded } from "../widgets.js";

export const answersYesOrNo = (task) => task.headline === "roc_auc";

export function questionFields(task, dataset) {
  const parts = dataset.kind === "table" ? onTable(task, dataset) : onEvents(task, dataset);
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

const percentInput = (value) => numberInput({ value, min: 0.1, max: 99.9 });

function onEvents(task, { counts }) {
  if (!answersYesOrNo(task)) return [];
  const days = numberInput({ value: TASKS[task.name]?.days, min: 0.04, max: 3650 });
  const horizon = setting(
    "horizon_days",
    numberOf,
    "Days to look ahead",
    days,
    "A longer look needs more history.",
  );
  if (task.name === "purchasing_power") {
    return [horizon, setting("top_share", shareOf, "Big spenders are the top (%)", percentInput(20))];
  }
  const pairs = Object.entries(COUNTERPARTS)
    .filter(([name]) => counts[name] > 0)
    .map(([name, noun]) => [name, `Each customer and ${noun}`]);
  const per = setting("per", textOf, "Predict for", select([["customer", "Each customer"], ...pairs]));
  return pairs.length ? [horizon, per] : [horizon];
}

function onTable(task, { columns }) {
  const names = Object.keys(columns);
  const target = select([["", "Choose…"], ...names], "", { required: true });
  const ignored = checkboxes(
    "Leave out what is known only after the outcome",
    names.map((name) => [name, name]),
  );
  const text = select([["", "Find it for me"], ...names]);
  return [
    setting("target", textOf, "Column to predict", target),
    ...(answersYesOrNo(task)
      ? positives(target, columns)
      : [setting("text_column", textOf, "Column with the post", text)]),
    { view: folded("Columns to leave out", ignored.view), read: () => ({ ignore: ignored.chosen() }) },
  ];
}

function positives(target, columns) {
  const share = percentInput();
  const byShare = setting("top_share", shareOf, "Or yes is the top (%)", share, "For a column of amounts.");
  const showShare = () => (byShare.view.hidden = share.disabled = columns[target.value] !== "number");
  target.addEventListener("change", showShare);
  showShare();
  return [
    setting("positive", textOf, "Value that means yes", textInput(), "By default the rarer of two."),
    byShare,
  ];
}
