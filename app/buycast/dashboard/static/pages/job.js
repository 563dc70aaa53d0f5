import { get, path, post } from "../api.js";
import { fill, h } from "../dom.js";
import { percent, sentence, words } from "../format.js";
import { form } from "../forms.js";
import { follow } from "../jobs.js";
import { question } from "../terms.js";
import { actions, card, failure, heading, linkButton, muted, notice } from "../widgets.js";

export async function jobPage({ steps: [id], signal }) {
  const job = await get(path`jobs/${id}`);
  const body = h("div.stack");
  const [bar, stage] = [h("progress", { "aria-label": "Training" }), h("p", { role: "status" })];
  function showProgress({ status, progress, stage: name }) {
    bar.value = progress;
    const text = status === "queued" ? "Waiting for its turn…" : `${words(name)}… ${percent(progress)}`;
    if (stage.textContent !== text) stage.textContent = text; // a screen reader speaks each change
  }
  const cancel = form({
    submit: "Cancel training",
    look: "risky",
    onSubmit: () => post(path`jobs/${id}/cancel`),
  });
  fill(body, stage, bar, muted("You can leave this page. Training goes on."), cancel);
  follow(job, signal, showProgress).then(
    (finished) => finished && fill(body, outcome(finished)),
    (error) => fill(body, failure(error)),
  );
  return [heading(`Training ${job.model}`, question(job.request)), card(null, body)];
}

function outcome({ status, model, version, error, request }) {
  if (status !== "succeeded") {
    return [
      status === "failed"
        ? notice("bad", `Training failed. ${sentence(error)}`)
        : notice("info", "Training was cancelled."),
      actions(linkButton(`train?dataset=${request.dataset}`, "Start again")),
    ];
  }
  return [
    notice("good", `Version ${version} is ready.`),
    actions(
      linkButton(`models/${model}?version=${version}`, "See how good it is"),
      linkButton(`models/${model}/audience`, "Download a list", "plain"),
    ),
  ];
}
