import { fill, h } from "./dom.js";
import { actions, failure } from "./widgets.js";

let fields = 0;

export function field(label, control, hint) {
  control.id ||= `field-${++fields}`;
  const note = hint && h("small.muted", { id: `${control.id}-hint` }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div.field", h("label", { for: control.id }, label), control, note);
}

export const fieldGrid = (...content) => h("div.fields", content);
export const group = (legend, ...content) => h("fieldset", h("legend", legend), content);
export const textInput = (attributes) =>
  h("input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
export const numberInput = (attributes) => h("input", { type: "number", step: "any", ...attributes });
export const button = (text, onclick, look = "plain") =>
  h(`button.${look}`, { type: "button", onclick }, text);

/** The name of a dataset or a model. */
export const nameInput = (value) =>
  textInput({
    value,
    required: true,
    pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]{0,99}",
    title: "Letters, digits, dots, hyphens and underscores",
  });

/** Each option is `[value, text]`, or a text that is its own value. */
export function select(options, chosen, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h(
    "select",
    attributes,
    pairs.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/** Tick boxes for `[value, text]` options. `chosen()` gives the values that are ticked. */
export function checkboxes(legend, options, ticked = []) {
  const boxes = options.map(([value]) =>
    h("input", { type: "checkbox", value, checked: ticked.includes(value) }),
  );
  return {
    view: group(
      legend,
      h(
        "div.boxes",
        boxes.map((box, place) => h("label", box, options[place][1])),
      ),
    ),
    chosen: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

// An empty control reads as undefined, which JSON leaves out.
export const textOf = (control) => control.value || undefined;
export const numberOf = (control) => (control.value === "" ? undefined : Number(control.value));
export const shareOf = (control) => (control.value === "" ? undefined : control.value / 100);
export const jsonOf = (control) => (control.value === "" ? undefined : JSON.parse(control.value));

/** A form that runs `onSubmit(button)` once at a time, and shows the error that it throws. */
export function form({ submit, onSubmit, look = "primary", beside }, ...content) {
  const outcome = h("div.stack");
  async function onsubmit(event) {
    event.preventDefault();
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    fill(outcome);
    try {
      await onSubmit(event.submitter);
    } catch (error) {
      fill(outcome, failure(error));
    }
    element.removeAttribute("aria-busy");
  }
  const element = h(
    "form.stack",
    { onsubmit },
    content,
    outcome,
    actions(h(`button.${look}`, submit), beside),
  );
  // A browser cannot point at a faulty control that is folded away.
  element.addEventListener(
    "invalid",
    (event) => event.target.closest("details")?.setAttribute("open", ""),
    true,
  );
  return element;
}

/** Asks before `onConfirm` runs. */
export function confirm({ title, text, submit, look = "danger", onConfirm }) {
  const onSubmit = async () => {
    await onConfirm();
    dialog.close();
  };
  const keep = h(
    "button.plain",
    { type: "button", autofocus: true, onclick: () => dialog.close() },
    "Cancel",
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    form({ submit, onSubmit, look, beside: keep }, h("h2", title), h("p", text)),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
}
