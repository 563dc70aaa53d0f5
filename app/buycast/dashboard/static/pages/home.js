import { get, isAdmin } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { follow, jobTable } from "../jobs.js";
import { judgement } from "../model/verdict.js";
import { refresh } from "../navigation.js";
import { headlineOf, metric, taskTitle } from "../terms.js";
import { actions, badge, card, figures, heading, link, linkButton, muted } from "../widgets.js";

export async function homePage({ signal }) {
  const [{ models }, { jobs }] = await Promise.all([get("models"), isAdmin() ? get("jobs") : { jobs: [] }]);
  const unfinished = jobs.filter((job) => !job.finished_at);
  // The oldest one is the next to finish.
  if (unfinished.length) follow(unfinished.at(-1), signal).then((job) => job && refresh());
  const training = unfinished.length > 0 && card("Training now", jobTable(unfinished));
  if (!models.length && isAdmin()) return [welcome((await get("datasets")).datasets), training];
  return [
    heading(
      "Models",
      "Each answers one question about your customers.",
      isAdmin() && linkButton("train", "Train a model"),
    ),
    training,
    models.length ? h("div.cards", models.map(modelCard)) : muted("No model has been trained yet."),
  ];
}

function modelCard({ name, versions: [live] }) {
  const title = link(`models/${name}`, name);
  if (!live)
    return card(
      title,
      muted("No version is live yet."),
      actions(linkButton(`models/${name}/versions`, "Versions", "plain")),
    );
  const { tone, brief } = judgement(live);
  return card(
    title,
    muted(`${taskTitle(live.task)} on ${live.dataset} · version ${live.version} · ${day(live.created_at)}`),
    figures([
      [metric(live.headline).title, headlineOf(live)],
      ["Simple rule", headlineOf(live, live.baseline)],
    ]),
    h("p", badge(tone, brief)),
    actions(
      linkButton(`models/${name}/audience`, "Download a list", "plain"),
      linkButton(`models/${name}/lookup`, "Look up", "plain"),
    ),
  );
}

function welcome(datasets) {
  const step = (title, text, action) => h("li.card", h("h2", title), muted(text), actions(action));
  const uploaded = datasets.length > 0;
  return [
    heading(
      "Welcome to buycast",
      "Three steps lead from an export of your orders to a list of likely buyers.",
    ),
    h(
      "ol.cards.steps",
      step(
        "Upload your orders",
        "A Shopify or WooCommerce export works as it is. So does any file with a customer and a date on each row.",
        uploaded
          ? [badge("good", "Done"), link("upload", "Upload more")]
          : linkButton("upload", "Upload a file"),
      ),
      step(
        "Train a model",
        "Choose a question, such as who will buy again. The model is tested on your own latest orders.",
        uploaded && linkButton("train", "Train a model"),
      ),
      step(
        "Download your list",
        "Get the customers most likely to buy, each with the reasons, ready for a campaign.",
      ),
    ),
  ];
}
