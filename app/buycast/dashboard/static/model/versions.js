import { isAdmin, path, put, remove } from "../api.js";
import { h } from "../dom.js";
import { moment, sentence } from "../format.js";
import { button, confirm } from "../forms.js";
import { go, refresh } from "../navigation.js";
import { headlineOf, metric } from "../terms.js";
import { actions, badge, card, link, linkButton, muted } from "../widgets.js";

export function versionsTab({ model }) {
  return [model.versions.map((version) => versionCard(model, version)), isAdmin() && modelEraser(model.name)];
}

function versionCard(model, one) {
  const { version, live, promotion } = one;
  const result = `${metric(one.headline).title} ${headlineOf(one)}, against ${headlineOf(one, one.baseline)} for a simple rule`;
  return h(
    "section.card.version",
    { "aria-label": `Version ${version}` },
    h(
      "div",
      h("h2", link(`models/${model.name}?version=${version}`, `Version ${version}`)),
      h("p", result),
      h("small.muted", `Trained ${moment(one.created_at)} on ${one.dataset} with ${one.algorithm}.`),
      h("small.muted", `${promotion.promoted ? "Went live" : "Held back"}. ${sentence(promotion.reason)}`),
    ),
    live ? badge("good", "Live") : versionActions(model, version),
  );
}

function versionActions({ name, live_version: live }, version) {
  const verb = version < live ? "Roll back" : "Make live";
  const promote = () =>
    confirm({
      title: `Make version ${version} live?`,
      text: "From now on it gives every score and list. You can change back at any time.",
      submit: verb,
      look: "primary",
      async onConfirm() {
        await put(path`models/${name}/live`, { version });
        refresh(`Version ${version} is live.`);
      },
    });
  const erase = () =>
    confirm({
      title: `Delete version ${version}?`,
      text: "It is deleted for good, and cannot be made live again.",
      submit: "Delete",
      async onConfirm() {
        await remove(path`models/${name}/versions/${version}`);
        refresh(`Deleted version ${version}.`);
      },
    });
  return actions(
    live != null && linkButton(`models/${name}?version=${version}&compare=${live}`, "Compare", "plain"),
    isAdmin() && [button(verb, promote), button("Delete", erase, "risky")],
  );
}

function modelEraser(name) {
  async function onConfirm() {
    await remove(path`models/${name}`);
    go("", `Deleted ${name}.`);
  }
  const text =
    "All its versions are deleted for good, and whatever asks it for scores will fail. The data stays.";
  const ask = () => confirm({ title: `Delete ${name}?`, text, submit: "Delete", onConfirm });
  return card("Delete the model", muted(text), actions(button("Delete model", ask, "risky")));
}
