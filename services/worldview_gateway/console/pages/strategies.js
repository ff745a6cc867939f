// Ways of asking: the built-in ones, and the team's own system prompts.

import { go, reload, to } from "../addresses.js";
import { every, found, get, path, put, remove } from "../api.js";
import { h, prose } from "../dom.js";
import { confirmed, field, form, input } from "../parts/forms.js";
import { card, folded, heading, linkButton, note } from "../parts/layout.js";
import { may } from "../session.js";
import { monitorsThatNeed } from "./target.js";

const TRAIL = [[to(["evaluations"]), "Evaluations"], [to(["strategies"]), "Strategies"]];
const routeOf = (name) => path`v1/strategies/${name}`;

function own({ name, system_prompt }) {
  const outcome = h("div");
  const question = async () =>
    `Delete ${name}? Its trends and gauges go with it, and it is served no more. Its evaluations stay.` +
    (await monitorsThatNeed((request) => request.strategies?.includes(name)));
  const deleting = confirmed("Delete", outcome, question, () => remove(routeOf(name)).then(reload));
  const actions = h("div.actions", linkButton(to(["strategies", name]), "Edit"), deleting);
  return card(name, prose(system_prompt), outcome, may("write") && actions);
}

const builtIn = ({ name, system_prompt, multi_agent }) =>
  folded(name, system_prompt ? prose(system_prompt) : note(multi_agent ? "A team of agents answers." : "The question alone."));

export async function strategiesPage() {
  const strategies = await every("v1/strategies");
  const actions = may("write") && linkButton(to(["new", "strategy"]), "Add a strategy", true);
  const about = "A strategy is a way of asking. Add a system prompt of your own, and evaluate it beside the baseline.";
  return [
    heading("Strategies", { trail: TRAIL.slice(0, 1), about, actions }),
    strategies.filter((each) => !each.builtin).map(own),
    card("Built in", h("div.list", strategies.filter((each) => each.builtin).map(builtIn))),
  ];
}

/** With no `existing` name, it makes a new one. */
export async function strategyFormPage(_, existing) {
  const now = existing && (await get(routeOf(existing)));
  const name = input({ name: "name", required: true, autocapitalize: "none" });
  const prompt = h("textarea", { name: "system_prompt", rows: 8, required: true, dir: "auto" });
  prompt.value = now?.system_prompt ?? "";
  async function save() {
    const route = routeOf(existing ?? name.value.trim());
    // The API would replace it without a word.
    if (!existing && (await found(route))) throw new Error(`There is already a strategy named '${name.value.trim()}'.`);
    await put(route, { system_prompt: prompt.value });
    go(to(["strategies"]));
  }
  const fields = [
    !existing && field("Name", name, "Lower-case letters, digits, hyphens and underscores."),
    field("System prompt", prompt, existing && "Later evaluations, and the chat route, take the new one at once."),
  ];
  return [
    heading(existing ? `Edit ${existing}` : "Add a strategy", { trail: TRAIL }),
    h("div.narrow", card(null, form(fields, "Save", save, linkButton(to(["strategies"]), "Cancel")))),
  ];
}
