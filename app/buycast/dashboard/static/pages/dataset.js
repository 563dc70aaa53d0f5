import { get, path, remove } from "../api.js";
import { h } from "../dom.js";
import { count, day, moment, plural } from "../format.js";
import { button, confirm, field, form, textInput } from "../forms.js";
import { go, refresh } from "../navigation.js";
import { actions, card, figures, heading, linkButton, muted, table } from "../widgets.js";

const KINDS = {
  purchase: "Purchases",
  refund: "Refunds",
  view: "Views",
  favorite: "Favorites",
  cart: "Added to cart",
  remove_from_cart: "Removed from cart",
  other: "Other events",
};

export async function datasetPage({ steps: [name] }) {
  const dataset = await get(path`datasets/${name}`);
  return [
    heading(
      name,
      `Last changed ${moment(dataset.updated_at)}`,
      linkButton(`upload?dataset=${name}`, "Add a file", "plain"),
      linkButton(`train?dataset=${name}`, "Train a model"),
    ),
    dataset.kind === "events" ? eventCounts(dataset) : tableColumns(dataset),
    h("div.cards.halves", customerEraser(name), datasetEraser(dataset)),
  ];
}

function eventCounts({ rows, counts, first_event: first, last_event: last }) {
  return card(
    plural(rows, "event"),
    first && muted(`From ${day(first)} to ${day(last)}. Each line of an order is one purchase.`),
    figures(Object.entries(KINDS).map(([kind, label]) => counts[kind] > 0 && [label, count(counts[kind])])),
  );
}

function tableColumns({ rows, columns }) {
  const shown = [
    ["Column", ([column]) => column],
    ["Type", ([, type]) => type],
  ];
  return card(`A table of ${plural(rows, "row")}`, table("Columns", shown, Object.entries(columns)));
}

function customerEraser(name) {
  const id = textInput({ required: true });
  function onSubmit() {
    const customer = id.value.trim();
    const route = path`datasets/${name}/customers/${customer}`;
    confirm({
      title: "Delete this customer?",
      text: `Everything that ${name} holds about “${customer}” is deleted for good.`,
      submit: "Delete",
      onConfirm: async () =>
        refresh(`Deleted ${plural((await remove(route)).rows_deleted, "row")} of “${customer}”.`),
    });
  }
  return card(
    "Delete a customer",
    form({ submit: "Delete customer", look: "risky", onSubmit }, field("Customer id or email", id)),
  );
}

function datasetEraser({ name, rows }) {
  async function onConfirm() {
    await remove(path`datasets/${name}`);
    go("data", `Deleted ${name}.`);
  }
  const text = `Its ${plural(rows, "row")} will be deleted for good. Models stay, but have no stored customers to score.`;
  const ask = () => confirm({ title: `Delete ${name}?`, text, submit: "Delete", onConfirm });
  return card("Delete the dataset", muted(text), actions(button("Delete dataset", ask, "risky")));
}
