import { get, path, post, remove } from "../api.js";
import { fill, h } from "../dom.js";
import { day } from "../format.js";
import { button, checkboxes, confirm, field, fieldGrid, form, textInput } from "../forms.js";
import { refresh } from "../navigation.js";
import { badge, card, heading, muted, notice, table } from "../widgets.js";

const SCOPES = [
  ["score", "score: read scores and download lists"],
  ["ingest", "ingest: send data"],
  ["admin", "admin: everything"],
];
const COLUMNS = [
  ["Name", (key) => key.name],
  ["Scopes", (key) => key.scopes.join(", ")],
  ["Made", (key) => day(key.created_at), "unbroken"],
  [
    "Access",
    (key) => (key.revoked_at ? badge("neutral", `Revoked ${day(key.revoked_at)}`) : revoker(key)),
    "number",
  ],
];

export async function keysPage() {
  const [listed, made] = [h("div"), h("div.stack")];
  async function list() {
    const { keys } = await get("keys");
    fill(listed, keys.length ? table("Keys", COLUMNS, keys) : muted("No key has been made here yet."));
  }
  const [name, scopes] = [
    textInput({ required: true, maxlength: 100 }),
    checkboxes("It may", SCOPES, ["score"]),
  ];
  async function onSubmit() {
    if (!scopes.chosen().length) throw new Error("tick at least one thing that the key may do");
    const { key } = await post("keys", { name: name.value, scopes: scopes.chosen() });
    fill(made, notice("good", h("p", "Copy the key now. It is not shown again."), h("code.secret", key)));
    await list();
  }
  await list();
  return [
    heading("Keys", "Give each person and each program a key of their own."),
    card(null, listed),
    card(
      "Make a key",
      form({ submit: "Make key", onSubmit }, fieldGrid(field("Name", name)), scopes.view),
      made,
    ),
  ];
}

function revoker({ id, name }) {
  async function onConfirm() {
    await remove(path`keys/${id}`);
    refresh(`Revoked “${name}”.`);
  }
  const text = `Whoever uses “${name}” loses access at once.`;
  return button(
    "Revoke",
    () => confirm({ title: "Revoke this key?", text, submit: "Revoke", onConfirm }),
    "risky",
  );
}
