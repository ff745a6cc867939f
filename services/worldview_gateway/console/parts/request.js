// The fields of an evaluation's request, for starting one and for a monitor. Each kind brings its own.

import { to } from "../addresses.js";
import { every } from "../api.js";
import { fill, h } from "../dom.js";
import { KINDS } from "../kinds.js";
import { may } from "../session.js";
import { checkboxes, field, number, numberOf, select } from "./forms.js";
import { link } from "./layout.js";

const named = (items) => items.map(({ name }) => [name, name]);
const choice = (label, control, hint) => ({ element: field(label, control, hint), value: () => control.value });

/** The fields that most kinds have. Each form gets its own. */
function offered(endpoints, datasets, strategies, wanted) {
  const none = ["None is registered. ", may("admin") && link(to(["new", "target"]), "Register one")];
  return {
    target: choice("Target", select([["", "Choose…"], ...named(endpoints)], wanted, { name: "target", required: true }), !endpoints.length && none),
    judge: choice("Judge", select([["builtin", "The built-in judge"], ...named(endpoints)], null, { name: "judge" })),
    strategies: checkboxes("Strategies", named(strategies), ["baseline"], "strategies"),
    datasets,
  };
}

/** Gives a choice of dataset the name of its field in a request. */
export function standingFor(name, choice) {
  choice.element.querySelector("select").name = name;
  return choice;
}

/** Sets each named control to its field in a request. Gives the fields whose value is not on offer. */
export function fillIn(element, request) {
  const [wanted, placed] = [new Set(), new Set()];
  for (const control of element.querySelectorAll("[name]")) {
    const value = control.name.split(".").reduce((held, key) => held?.[key], request) ?? null;
    if (value === null) continue;
    const values = [value].flat().map(String);
    const choices = [...control.querySelectorAll("option, input")];
    wanted.add(control.name);
    if (!choices.length) control.value = values.join(", ");
    if (!choices.length || values.every((each) => choices.some((it) => it.value === each))) placed.add(control.name);
    for (const each of choices) each[each.type === "checkbox" ? "checked" : "selected"] = values.includes(each.value);
    control.dispatchEvent(new Event("change"));
  }
  return [...wanted].filter((name) => !placed.has(name));
}

/** A link may say which target and which sort to start with. */
export async function requestFields({ target: wanted, sort: first }, forMonitor = false) {
  const lists = await Promise.all(["endpoints", "datasets", "strategies"].map((each) => every(`v1/${each}`)));
  const sorts = Object.values(KINDS)
    .flatMap((kind) => Object.entries(kind.forms))
    .filter(([, { monitored }]) => monitored || !forMonitor);
  const made = sorts.map(([, { make }]) => make(offered(...lists, wanted)));
  const own = h("div.stack");
  const onchange = () => fill(own, made[sort.selectedIndex].fields);
  const sort = select(sorts.map(([name, { label }]) => [name, label]), first, { onchange });
  onchange();
  const cap = number({ name: "budget.max_calls", min: 0 });
  return {
    fields: [field("What to do", sort), own, field("Most model calls", cap, "It stops there, and can be resumed. Blank for no cap.")],
    request: () => ({ ...made[sort.selectedIndex].request(), budget: { max_calls: numberOf(cap) } }),
  };
}
