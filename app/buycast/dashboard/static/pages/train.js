import { get, path, post } from "../api.js";
import { fill, h } from "../dom.js";
import { plural } from "../format.js";
import { field, fieldGrid, form, group, nameInput, select } from "../forms.js";
import { jobTable } from "../jobs.js";
import { go } from "../navigation.js";
import { TASKS, taskTitle } from "../terms.js";
import { advancedFields } from "../train/advanced.js";
import { questionFields } from "../train/question.js";
import { actions, card, folded, heading, linkButton, muted } from "../widgets.js";

export async function trainPage({ query }) {
  const [{ tasks }, { datasets }, { models }, { jobs }] = await Promise.all([
    get("tasks"),
    get("datasets"),
    get("models"),
    get("jobs", { limit: 10 }),
  ]);
  const taken = new Set([
    ...models.map(({ name }) => name),
    ...jobs.filter((job) => !job.finished_at).map((job) => job.model),
  ]);
  return [
    heading("Train a model", "It learns from your past data, and is tested on a part that it has not seen."),
    datasets.length
      ? card(null, trainingForm(tasks, datasets, taken, query.get("dataset")))
      : card(
          null,
          muted("A model needs data to learn from."),
          actions(linkButton("upload", "Upload a file")),
        ),
    jobs.length > 0 && card("Recent training runs", jobTable(jobs)),
  ];
}

function trainingForm(tasks, datasets, taken, wanted) {
  const [choices, details] = [h("div.choices"), h("div.stack")];
  const named = datasets.map(({ name, kind, rows }) => [
    name,
    `${name} (${plural(rows, kind === "events" ? "event" : "row")})`,
  ]);
  const source = select(named, wanted, { onchange: showTasks });
  let onSubmit;

  function showTasks() {
    const dataset = datasets.find(({ name }) => name === source.value);
    const possible = tasks.filter((task) => task.trains_on.includes(dataset.kind));
    const choice = (task, place) =>
      h(
        "label.choice",
        h("input", {
          type: "radio",
          name: "task",
          checked: place === 0,
          onchange: () => showFields(task, dataset),
        }),
        h("span", h("strong", taskTitle(task.name)), h("small.muted", task.question)),
      );
    fill(choices, possible.map(choice));
    showFields(possible[0], dataset);
  }

  function showFields(task, dataset) {
    const defaults = task.fields[dataset.kind];
    const [asked, advanced] = [questionFields(defaults, dataset), advancedFields(task, defaults)];
    const name = nameInput(freeName(TASKS[task.name]?.name ?? task.name, taken));
    fill(
      details,
      fieldGrid(asked.view, field("Model name", name, "A name that exists gets a new version.")),
      folded("Advanced", advanced.view),
    );
    onSubmit = async () => {
      const request = { task: task.name, dataset: dataset.name, ...asked.read(), ...advanced.read() };
      go(`jobs/${(await post(path`models/${name.value}/train`, request)).id}`);
    };
  }

  showTasks();
  return form(
    { submit: "Start training", onSubmit: () => onSubmit() },
    fieldGrid(field("Learn from", source)),
    group("What do you want to know?", choices),
    details,
  );
}

/** A suggested name never replaces a model that is in use. */
function freeName(stem, taken) {
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}
