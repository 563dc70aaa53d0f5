import { signIn, statusWith } from "../api.js";
import { h } from "../dom.js";
import { field, form } from "../forms.js";
import { refresh } from "../navigation.js";
import { muted } from "../widgets.js";

const REFUSALS = {
  401: "this key is wrong or has been revoked. Check that you copied all of it",
  403: "this key can only send data. The dashboard needs one with the admin or the score scope",
};

export function signInPage() {
  const input = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  async function onSubmit() {
    const key = input.value.trim();
    // A header holds ASCII alone.
    const status = /^[ -~]+$/.test(key) ? await statusWith(key, "models") : 401;
    if (status !== 200)
      throw new Error(REFUSALS[status] ?? `the service answered ${status}; try again shortly`);
    signIn(key, (await statusWith(key, "keys")) === 200);
    refresh();
  }
  return h(
    "section.card.sign-in",
    h("h1", "Sign in"),
    muted("Find out who will buy next, from your shop's own orders."),
    form(
      { submit: "Sign in", onSubmit },
      field(
        "Key",
        input,
        "buycast printed one when it first started. It is kept in this tab until you close it.",
      ),
    ),
  );
}
