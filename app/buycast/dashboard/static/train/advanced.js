// The algorithm with its own options, which are drawn from their JSON schema, and the rarely changed settings.

import { fill } from "../dom.js";
import { cell, words } from "../format.js";
import { checkboxes, field, fieldGrid, jsonOf, numberInput, numberOf, select } from "../forms.js";

const PROMOTIONS = [
  ["auto", "Unless it is clearly worse"],
  ["always", "Always"],
  ["never", "Not until I say so"],
];

export function advancedFields(task, defaults) {
  const own = fieldGrid();
  let options = [];
  function onchange() {
    const properties = task.algorithms[algorithm.value].properties ?? {};
    options = Object.entries(properties).map(([name, schema]) => ({
      name,
      ...optionField(words(name), schema),
    }));
    fill(
      own,
      options.map((option) => option.view),
    );
  }
  const algorithm = select(Object.keys(task.algorithms), "auto", { onchange });
  const [promote, seed] = [select(PROMOTIONS), numberInput({ value: 0, min: 0, step: 1 })];
  const [wasted, missed] = [numberInput({ min: 0 }), numberInput({ min: 0 })];
  return {
    view: [
      fieldGrid(
        field("Go live", promote),
        field("Seed", seed),
        "costs" in defaults && [
          field("Cost of a wrong yes", wasted, "Give both costs, or neither."),
          field("Cost of a missed yes", missed),
        ],
        field("Algorithm", algorithm, "auto blends the best of several."),
      ),
      own,
    ],
    read: () => ({
      algorithm: algorithm.value,
      options: Object.fromEntries(options.map(({ name, read }) => [name, read()])),
      promote: promote.value,
      seed: numberOf(seed),
      costs:
        wasted.value || missed.value
          ? { false_positive: numberOf(wasted), false_negative: numberOf(missed) }
          : null,
    }),
  };
}

/** An option that is left alone is not sent. */
function optionField(label, schema) {
  const kinds = schema.anyOf ?? [schema];
  const list = kinds.find((kind) => kind.type === "array");
  if (list) {
    const { view, chosen } = checkboxes(
      label,
      list.items.enum.map((value) => [value, value]),
    );
    return { view, read: () => (chosen().length ? chosen() : undefined) };
  }
  const values = kinds.flatMap(
    (kind) => kind.enum ?? kind.const ?? (kind.type === "boolean" ? [true, false] : []),
  );
  const others = values
    .filter((value) => value !== schema.default)
    .map((value) => [JSON.stringify(value), cell(value)]);
  const { minimum: min, maximum: max, type } = kinds[0];
  const control = values.length
    ? select([["", cell(schema.default)], ...others])
    : numberInput({ min, max, step: type === "integer" ? 1 : "any", placeholder: schema.default });
  return {
    view: field(label, control, schema.description),
    read: () => (values.length ? jsonOf : numberOf)(control),
  };
}
