// Fields, and buttons that call the API and show what it objects to.

import { go, varied } from "../addresses.js";
import { fill, h } from "../dom.js";
import { words } from "../format.js";
import { trouble } from "./layout.js";

let made = 0;

export function field(label, control, hint) {
  control.id = `field-${++made}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  const help = hint && h("small", { id: `${control.id}-hint` }, hint);
  return h("div.field", h("label", { for: control.id }, label), control, help);
}

export const input = (attributes) => h("input", { type: "text", autocomplete: "off", ...attributes });
export const number = (attributes) => input({ type: "number", min: 1, ...attributes });
export const row = (...fields) => h("div.fields", fields);

/** Trimmed, and left out of a request if blank. */
export const textOf = (control) => control.value.trim() || undefined;
export const numberOf = (control) => (control.value === "" ? undefined : Number(control.value));

export function listOf(control) {
  const items = control.value.split(",").map((each) => each.trim());
  return textOf(control) && items.filter(Boolean);
}

export const NAME_HINT = "Lower-case letters, digits and hyphens.";
export const nameInput = () =>
  input({ required: true, pattern: "[a-z0-9]([a-z0-9\\-]{0,61}[a-z0-9])?", title: NAME_HINT, autocapitalize: "none" });

/** Each option is a value and its label. */
export function select(options, chosen, attributes = {}) {
  const choices = options.map(([value, label]) => h("option", { value, selected: `${value}` === chosen }, label));
  return h("select", attributes, choices);
}

/** A choice that is kept in the address. One that the address holds is shown even if it is not on offer. */
export function filter(label, name, options, chosen = "", others = {}) {
  const offered = !chosen || options.some(([value]) => `${value}` === chosen);
  const onchange = (event) => go(varied({ ...others, [name]: event.target.value }));
  const all = offered ? options : [...options, [chosen, chosen]];
  return field(label, select(all, chosen, { onchange, "data-place": name }));
}

export function checkboxes(legend, options, chosen, name) {
  const boxes = options.map(([value]) => h("input", { type: "checkbox", value, checked: chosen.includes(value) }));
  const labels = boxes.map((box, at) => h("label.choice", box, options[at][1]));
  return {
    element: h("fieldset", { name }, h("legend", legend), labels),
    values: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

/** A control's `name` is its field in the request, so what the API says of that field goes by the control's label. */
function labelOf(field) {
  const control = [...document.querySelectorAll("main [name]")].find(({ name }) => `${field}.`.startsWith(`${name}.`));
  return (control?.labels?.[0] ?? control?.querySelector("legend"))?.textContent;
}

function sentence({ field, message }) {
  const label = field && (labelOf(field) ?? words(field.split(".").findLast((each) => !/^\d+$/.test(each)) ?? field));
  const text = message.replace(/\b[a-z]+(_[a-z]+)+\b/g, (name) => (labelOf(name) ? `“${labelOf(name)}”` : name));
  return `${label ? `${label}: ${text}` : text.charAt(0).toUpperCase() + text.slice(1)}.`.replace(/\.\.$/, ".");
}

/** Runs one at a time. `disabled` would do that too, but it takes the keyboard's focus away. */
export async function attempt(button, outcome, work) {
  if (button.ariaDisabled) return;
  button.ariaDisabled = "true";
  fill(outcome);
  try {
    await work();
  } catch (problem) {
    fill(outcome, trouble({ message: problem.mistakes?.map(sentence).join(" ") ?? problem.message }));
    outcome.scrollIntoView({ block: "nearest" });
  } finally {
    button.ariaDisabled = null;
  }
}

/** A button whose failure is shown in `outcome`. */
export function action(label, outcome, work, style = "") {
  const button = h(`button${style}`, { type: "button", onclick: () => attempt(button, outcome, work) }, label);
  return button;
}

/** A button that asks first. `question` gives the words, which say what would be lost. */
export const confirmed = (label, outcome, question, work) =>
  action(label, outcome, async () => confirm(await question()) && work());

export function form(content, label, submit, ...beside) {
  const [button, outcome] = [h("button.primary", label), h("div")];
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(button, outcome, submit);
  };
  return h("form.stack", { onsubmit }, content, outcome, h("div.actions", button, beside));
}
