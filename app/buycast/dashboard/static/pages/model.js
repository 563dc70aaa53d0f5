import { get, isAdmin, path, post } from "../api.js";
import { h } from "../dom.js";
import { form } from "../forms.js";
import { audienceTab } from "../model/audience.js";
import { lookupTab } from "../model/lookup.js";
import { overviewTab } from "../model/overview.js";
import { qualityTab } from "../model/quality.js";
import { versionsTab } from "../model/versions.js";
import { go } from "../navigation.js";
import { question } from "../terms.js";
import { heading } from "../widgets.js";

// A tab is a function of `{ model, version, query, signal }`.
const TABS = new Map([
  ["overview", ["How good it is", overviewTab]],
  ["audience", ["Download a list", audienceTab]],
  ["lookup", ["Look up", lookupTab]],
  ["versions", ["Versions", versionsTab]],
  ["quality", ["Since going live", qualityTab]],
]);

export async function modelPage({ steps: [name, tab = "overview"], query, signal }) {
  if (!TABS.has(tab)) throw new Error("there is no such page");
  const model = await get(path`models/${name}`);
  if (!model.versions.length) return [heading(name, "It has no version left."), versionsTab({ model })];
  const number = query.get("version") ?? model.live_version ?? model.versions[0].version;
  const version = await get(path`models/${name}/versions/${number}`);
  const links = [...TABS].map(([step, [title]]) =>
    h(
      "a",
      { id: `tab-${step}`, href: `#/models/${name}/${step}`, "aria-current": step === tab && "page" },
      title,
    ),
  );
  async function onSubmit() {
    go(`jobs/${(await post(path`models/${name}/train`, { ...version.parameters, promote: "auto" })).id}`);
  }
  return [
    heading(
      name,
      question(version.parameters),
      isAdmin() && form({ submit: "Train again", look: "plain", onSubmit }),
    ),
    h("nav.tabs", { "aria-label": "Model" }, links),
    await TABS.get(tab)[1]({ model, version, query, signal }),
  ];
}
