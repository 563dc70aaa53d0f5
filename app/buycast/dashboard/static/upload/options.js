// The options of the file reader. They stay folded away until one of its messages names one in backticks.

import { fill, h } from "../dom.js";
import { words } from "../format.js";
import { button, field, fieldGrid, group, jsonOf, select, textInput, textOf } from "../forms.js";
import { actions, folded } from "../widgets.js";

export const EVENT_FIELDS = {
  customer_id: "Customer",
  timestamp: "Time",
  time_of_day: "Time of day",
  event: "Event",
  status: "Order status",
  item_id: "Item",
  category: "Category",
  brand: "Brand",
  order_id: "Order",
  session_id: "Session",
  event_id: "Event id",
  price: "Price",
  quantity: "Quantity",
  amount: "Amount",
};
const EVENTS = ["view", "favorite", "cart", "remove_from_cart", "purchase", "refund"];
const FROM_FILE = ["", "As the file shows"];
const LEFT_OUT = "-";

export function readingOptions() {
  const [columns, eventNames] = [columnChoices(), eventMeanings()];
  const options = {
    kind: simple(
      "The file holds",
      select([FROM_FILE, ["events", "Orders or other events"], ["table", "A table"]]),
    ),
    day_first: simple(
      "01/02/2025 means",
      select([FROM_FILE, ["true", "1 February"], ["false", "2 January"]]),
      jsonOf,
    ),
    decimal_mark: simple("Decimals are written", select([FROM_FILE, [".", "12.50"], [",", "12,50"]])),
    timezone: suggested("Time zone", "UTC", Intl.supportedValuesOf("timeZone")),
    encoding: suggested("Text encoding", "utf-8", ["cp1252", "utf-16", "gbk", "shift_jis", "cp1251"]),
    sheet: simple("Sheet", textInput()),
    event_names: eventNames,
    columns,
  };
  const [prompt, asked] = [
    h("h2", { hidden: true }, "Fill in what the file leaves open, and read it again"),
    fieldGrid(),
  ];
  return {
    view: [
      prompt,
      asked,
      folded("Reading options", fieldGrid(Object.values(options).map((option) => option.view))),
    ],
    read: () => Object.fromEntries(Object.entries(options).map(([name, option]) => [name, option.read()])),
    suggestColumns: columns.suggest,
    offer(message) {
      columns.suggest(message.match(/The file has: (.*)/)?.[1].split(", ") ?? []);
      eventNames.add(message.match(/holds codes \((.*?)\)/)?.[1].split(", ") ?? []);
      for (const [, name] of message.matchAll(/`(\w+)`/g)) {
        if (Object.hasOwn(options, name)) asked.append(options[name].view);
      }
      prompt.hidden = !asked.hasChildNodes();
    },
  };
}

function simple(label, control, read = textOf) {
  return { view: field(label, control), read: () => read(control) };
}

function suggested(label, placeholder, values) {
  const id = label.replace(" ", "-");
  const option = simple(label, textInput({ placeholder, list: id }));
  option.view.append(
    h(
      "datalist",
      { id },
      values.map((value) => h("option", { value })),
    ),
  );
  return option;
}

function columnChoices() {
  const [known, list] = [new Set(), h("datalist", { id: "file-columns" })];
  const inputs = Object.keys(EVENT_FIELDS).map((name) => [name, textInput({ list: list.id })]);
  const hint = `Name a column where its heading is unusual. Type ${LEFT_OUT} to leave one out.`;
  return {
    view: group(
      "Which column holds what",
      h("small.muted", hint),
      fieldGrid(inputs.map(([name, input]) => field(`${EVENT_FIELDS[name]} column`, input))),
      list,
    ),
    read: () =>
      Object.fromEntries(
        inputs.map(([name, input]) => [name, input.value === LEFT_OUT ? null : textOf(input)]),
      ),
    suggest(names) {
      names.forEach((name) => known.add(name));
      fill(
        list,
        [...known].map((value) => h("option", { value })),
      );
    },
  };
}

function eventMeanings() {
  const [rows, list] = [[], h("div.stack")];
  const meanings = [
    ["", "Choose…"],
    ...EVENTS.map((name) => [name, words(name)]),
    ["activity", "Other activity"],
  ];
  function addRow(value) {
    const [code, meaning] = [textInput({ value }), select(meanings)];
    rows.push([code, meaning]);
    list.append(fieldGrid(field("Value in the file", code), field("Means", meaning)));
  }
  return {
    view: group(
      "What the event column's values mean",
      list,
      actions(button("Add a value", () => addRow(""))),
    ),
    read: () =>
      Object.fromEntries(
        rows.map(([code, meaning]) => [code.value, code.value ? textOf(meaning) : undefined]),
      ),
    add: (values) => values.filter((value) => !rows.some(([code]) => code.value === value)).forEach(addRow),
  };
}
