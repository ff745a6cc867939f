// Creating a monitor, and changing one.

import { go, to } from "../addresses.js";
import { every, found, get, patch, path, post, put } from "../api.js";
import { fill, h, named } from "../dom.js";
import { forecastFirst } from "../parts/forecast.js";
import { field, form, NAME_HINT, nameInput, number, numberOf, row } from "../parts/forms.js";
import { card, heading, link, linkButton, note, notice } from "../parts/layout.js";
import { titleOf } from "../parts/names.js";
import { policyFields } from "../parts/policy.js";
import { requestFields } from "../parts/request.js";
import { scheduleFields } from "../parts/schedule.js";

const MONITORS = [to(["monitors"]), "Monitors"];
const FORECAST = "Forecast of each run";
const CAPS = [
  ["max_calls", "Most model calls", 1],
  ["max_tokens", "Most tokens", 1],
  ["max_cost", "Most cost", "any"],
];

const routeOf = (name) => path`v1/monitors/${name}`;
const taken = (name) => `There is already a monitor named '${name}'.`;

/** Whether a program owns the monitor and `undoes` changes to it, and a `notice` that says so. */
export async function ownerOf(name) {
  const { owner } = await get(`${routeOf(name)}/owner`);
  const namespace = owner?.match(/^kubernetes:([^:]+):/)?.[1];
  if (!namespace) return { notice: owner && notice("It belongs to ", named(owner), ", which may undo a change made here.") };
  const told = `The Kubernetes operator owns it, and would undo a change made here. Edit, suspend or delete the BiasMonitor ${name} in the namespace ${namespace}.`;
  return { undoes: true, notice: notice(told) };
}

export async function monitorFormPage({ query }) {
  const [evaluation, others] = await Promise.all([requestFields(query, true), every("v1/monitors")]);
  const [name, schedule, policy] = [nameInput(), scheduleFields(), policyFields()];
  name.addEventListener("input", () => name.setCustomValidity(others.some((each) => each.name === name.value) ? taken(name.value) : ""));
  const fields = [field("Name", name, NAME_HINT), schedule.element, evaluation.fields, policy.element];
  async function commit(request) {
    // Someone may have taken the name since, and the API would replace theirs without a word.
    if (await found(routeOf(name.value))) throw new Error(taken(name.value));
    await put(routeOf(name.value), { ...schedule.values(), evaluation: request, policy: policy.values() });
    go(to(["monitors", name.value]));
  }
  const about = "Its first successful run becomes its baseline. An audit's also picks how many answers later runs need, within the cap on calls.";
  return [
    heading("Create a monitor", { trail: [MONITORS], about }),
    forecastFirst(fields, evaluation.request, { title: FORECAST, label: "Create", commit }),
  ];
}

/** A page that changes a monitor with `formOf(monitor)`, unless its owner would undo that. */
async function changing(name, title, about, formOf) {
  const [monitor, owner] = await Promise.all([get(routeOf(name)), ownerOf(name)]);
  const trail = [MONITORS, [to(["monitors", name]), name]];
  return [heading(title, { trail, about: !owner.undoes && about }), owner.notice, !owner.undoes && (await formOf(monitor))];
}

/** Only what was edited is sent, so what someone else has changed meanwhile stays. */
const edited = (now, was) => Object.fromEntries(Object.entries(now).filter(([name, value]) => value !== was[name]));

function settingsForm(monitor) {
  const { name, evaluation, sizing } = monitor;
  const [schedule, policy] = [scheduleFields(monitor), policyFields(monitor)];
  const caps = CAPS.map(([key, , step]) => number({ min: 0, step, value: evaluation.budget[key] }));
  const capped = () => Object.fromEntries(CAPS.map(([key], at) => [key, numberOf(caps[at]) ?? null]));
  const warned = h("div", { role: "status" });
  let edits = 0;
  async function warn() {
    const mine = ++edits;
    // One that picks its size can go down to one answer a question. Saving tells of any mistake.
    const least = { ...evaluation, ...(sizing && { samples: 1 }), budget: capped() };
    const { warnings = [] } = await post("v1/estimates", least).catch(() => ({}));
    if (mine === edits) fill(warned, warnings.map((each) => notice(each)));
  }
  for (const each of caps) each.addEventListener("input", warn);
  async function save() {
    const budget = edited(capped(), evaluation.budget);
    await patch(routeOf(name), {
      ...edited(schedule.values(), monitor),
      ...(Object.keys(budget).length > 0 && { evaluation: { budget } }),
      policy: edited(policy.values(), monitor.policy),
    });
    go(to(["monitors", name]));
  }
  const fields = [
    note(named(titleOf({ request: evaluation })), ". ", link(to(["monitors", name, "evaluation"]), "Evaluate something else")),
    schedule.element,
    row(CAPS.map(([, label], at) => field(label, caps[at], "In each evaluation. Blank for no cap."))),
    warned,
    sizing && note(sizing.summary, " After a change of a cap or of the policy, it picks its size again."),
    policy.element,
  ];
  return h("div.narrow", card(null, form(fields, "Save", save, linkButton(to(["monitors", name]), "Cancel"))));
}

async function subjectForm({ name, evaluation }) {
  const { fields, request } = await requestFields({ target: evaluation.target }, true);
  function capped() {
    const asked = request();
    return { ...asked, budget: { ...evaluation.budget, max_calls: asked.budget.max_calls ?? evaluation.budget.max_calls } };
  }
  async function commit(asked) {
    // A patch would keep fields of the old evaluation that this form does not show.
    const { schedule, timezone, policy } = await get(routeOf(name));
    await put(routeOf(name), { schedule, timezone, policy, evaluation: asked });
    go(to(["monitors", name]));
  }
  const keeping = Object.values(evaluation.budget).some((each) => each !== null) && note("It keeps its caps, unless you give another here.");
  return forecastFirst([fields, keeping], capped, { title: FORECAST, label: "Replace", commit });
}

export const monitorEditPage = (_, name) => changing(name, `Edit ${name}`, "Its baseline and its history stay.", settingsForm);

export const monitorSubjectPage = (_, name) =>
  changing(name, "Evaluate something else", "This replaces its whole evaluation. With other questions or another target, its next run becomes its baseline.", subjectForm);
