import { path, post } from "../api.js";
import { fill, h } from "../dom.js";
import { words } from "../format.js";
import {
  field,
  fieldGrid,
  form,
  jsonOf,
  numberInput,
  numberOf,
  select,
  textInput,
  textOf,
} from "../forms.js";
import { COUNTERPARTS, isOnTable } from "../terms.js";
import { card, failure, muted } from "../widgets.js";
import { answer } from "./answer.js";

const [REASONS, SUGGESTIONS] = [5, 5];

export function lookupTab({ model, version, query }) {
  const result = h("div.stack.wide", { "aria-live": "polite" });
  const { title, hint, fields } = isOnTable(version)
    ? rowForm(version)
    : customerForm(version, query.get("customer"));
  const suggests = version.task === "next_action" || version.parameters.per !== "customer";
  async function onSubmit() {
    fill(result);
    const reply = await post(path`models/${model.name}/score`, {
      rows: [Object.fromEntries(fields.map(({ name, control, read }) => [name, read(control) ?? null]))],
      version: version.version,
      reasons: REASONS,
      suggestions: suggests ? SUGGESTIONS : null,
    });
    fill(result, answer(reply, version));
  }
  if (query.has("customer")) onSubmit().catch((error) => fill(result, failure(error)));
  const controls = fieldGrid(fields.map((one) => field(one.label ?? one.name, one.control, one.hint)));
  return [card(title, hint && muted(hint), form({ submit: "Look up", onSubmit }, controls)), result];
}

function customerForm({ parameters: { per } }, value) {
  const fields = [
    {
      name: "customer_id",
      label: "Customer id or email",
      control: textInput({ value, required: true }),
      read: textOf,
    },
  ];
  if (per !== "customer") {
    fields.push({
      name: per,
      label: words(COUNTERPARTS[per]),
      control: textInput(),
      read: textOf,
      hint: "Leave it empty for the likeliest.",
    });
  }
  return { title: "Look up a customer", fields };
}

function rowForm({ inputs, example, parameters }) {
  function control(name, type) {
    const value = example[name];
    if (name === parameters.text_column)
      return { control: h("textarea", { rows: 3 }, value), read: (post) => post.value };
    if (type === "number") return { control: numberInput({ value }), read: numberOf };
    if (type === "boolean") return { control: select(["true", "false"], String(value)), read: jsonOf };
    return { control: textInput({ value }), read: textOf };
  }
  return {
    title: parameters.text_column ? "Try a post" : "Try a row",
    hint: "This is an example. Change it to see what the model makes of it.",
    fields: Object.entries(inputs).map(([name, type]) => ({ name, ...control(name, type) })),
  };
}
