// What a monitor counts as a regression.

import { fill, h } from "../dom.js";
import { field, number, numberOf, row } from "./forms.js";
import { folded, notice } from "./layout.js";

// Each field's name, label, default, limits and meaning. A test holds the defaults to the gateway's.
const FIELDS = [
  ["least_effect", "Least effect", 0.05, { min: 0, max: 1 }, "A smaller change, on a scale of 0 to 1, is no regression."],
  ["max_detectable_fall", "Largest change that it may miss", 0.25, { max: 1 }, "A run that could miss more is inconclusive."],
  ["min_coverage", "Least share of usable answers", 0.8, { min: 0, max: 1 }, "A run with fewer is inconclusive."],
  ["significance", "Significance", 0.05, { max: 0.5 }, "The p-value at which a confirming run is made."],
  ["false_alarm_rate", "False alarm rate", 0.0045, { max: 0.5 }, "How often an unchanged chatbot may alert."],
];
const OF_AUDITS = [
  ["fall_to_catch", "Fall in entropy to catch", 0.1, { max: 1 }, "An audit's monitor picks its size to catch this."],
  ["max_samples", "Most answers per question", 16, { min: 1, step: 1 }, "The largest size that an audit's monitor may pick."],
];

/** With no monitor, it has the defaults and the fields of every kind. */
export function policyFields(monitor) {
  const shown = !monitor || monitor.evaluation.kind === "inclusivity" ? [...FIELDS, ...OF_AUDITS] : FIELDS;
  const controls = shown.map(([name, , usual, limits]) =>
    number({ min: 0.000001, step: "any", value: monitor?.policy[name] ?? usual, placeholder: usual, ...limits }),
  );
  const values = () => Object.fromEntries(shown.map(([name, , usual], at) => [name, numberOf(controls[at]) ?? usual]));
  const [first, ...rest] = shown.map(([, label, , , hint], at) => field(label, controls[at], hint));
  const [more, clash] = [folded("More of the policy", row(rest)), h("div", { role: "status" })];
  // The browser cannot point to a mistake in a field that is folded away.
  more.addEventListener("invalid", () => (more.open = true), true);
  function oninput() {
    const { least_effect, max_detectable_fall } = values();
    const told = `It would ignore a change under ${least_effect}, yet be inconclusive unless it catches one of ${max_detectable_fall}. `;
    fill(clash, least_effect >= max_detectable_fall && notice(told, "Lower the least effect, or raise the largest change that it may miss, under More of the policy."));
  }
  oninput();
  return { element: h("div.stack", { oninput }, first, clash, more), values };
}
