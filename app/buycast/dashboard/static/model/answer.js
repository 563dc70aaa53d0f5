// One score, with its reasons and suggestions.

import { h } from "../dom.js";
import { moment, percent, short, words } from "../format.js";
import { COUNTERPARTS } from "../terms.js";
import { card, figures, muted, notice } from "../widgets.js";

export function answer({ scores: [score], as_of: asOf }, { parameters: { per } }) {
  const { probability, label, percentile, probabilities, stage, reasons, suggestions } = score;
  const counterpart = Object.keys(COUNTERPARTS).find((name) => name in (suggestions?.[0] ?? {}));
  return [
    score.known === false &&
      notice(
        "warning",
        "Nothing is stored about this customer, so this is the score of a newcomer. Check the spelling.",
      ),
    h(
      "div.cards.halves",
      card(
        score.customer_id ?? "Result",
        figures([
          probability != null && [
            "Chance",
            percent(probability),
            percentile != null && `higher than for ${short(percentile)}% of others`,
          ],
          typeof label === "boolean"
            ? ["Above the model's threshold", label ? "Yes" : "No"]
            : ["Answer", label],
          per !== "customer" && [words(COUNTERPARTS[per]), score[per]],
          stage && ["Stage", words(stage)],
        ]),
        probabilities && chances(Object.entries(probabilities).sort(([, one], [, other]) => other - one)),
        asOf && muted(`As of the newest event, ${moment(asOf)}.`),
      ),
      reasons?.length > 0 && card("Why", h("ul.reasons", reasons.map(reason))),
      counterpart &&
        card(
          `Likeliest ${COUNTERPARTS[counterpart]}`,
          chances(suggestions.map((one) => [one[counterpart], one.probability])),
        ),
    ),
  ];
}

function reason({ text, direction }) {
  return h(
    "li",
    h("span", text),
    direction === "up" ? h("span.badge.good", "▲ raises it") : h("span.badge.warning", "▼ lowers it"),
  );
}

function chances(entries) {
  const row = ([name, value]) =>
    h("li", h("span", name), h("progress", { value, "aria-hidden": "true" }), percent(value));
  return h("ul.chances", entries.map(row));
}
