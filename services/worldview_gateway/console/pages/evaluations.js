// The team's evaluations, newest first.

import { to } from "../addresses.js";
import { get, path } from "../api.js";
import { h, named } from "../dom.js";
import { count, counted, when, words } from "../format.js";
import { KINDS } from "../kinds.js";
import { filter } from "../parts/forms.js";
import { jobStatus, unfinished } from "../parts/jobs.js";
import { card, empty, heading, link, linkButton, pager, table } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { titleOf } from "../parts/names.js";
import { ticking } from "../parts/redrawing.js";
import { headlineOf } from "../parts/trend.js";
import { may } from "../session.js";

const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"].map((each) => [each, words(each)]);
const COLUMNS = ["Evaluation", "Status", "Result", "Model calls", "Created"];
const LIST_MS = 10_000;

function outcome({ result, error }) {
  if (!result) return error && h("small.clipped", error);
  if (!result.arms) return KINDS[result.kind].outcome(result);
  return result.arms.length > 1 ? counted(result.arms.length, "arm") : headlineOf(result.kind, result.arms[0]);
}

const row = (evaluation) => [
  [link(to(["evaluations", evaluation.id]), named(titleOf(evaluation))), h("small.under", evaluation.id)],
  jobStatus(evaluation),
  outcome(evaluation),
  ticking(count(evaluation.usage.calls)),
  when(evaluation.created_at),
];

/** A page of results is large, so between readings of it only the unfinished are asked after. */
function loader({ status, cursor }) {
  let page, readAt;
  return async () => {
    if (!page || Date.now() - readAt > LIST_MS) {
      readAt = Date.now();
      return (page = await get("v1/evaluations", { limit: 20, status, cursor }));
    }
    const fresh = page.items.map((each) => (unfinished(each) ? get(path`v1/evaluations/${each.id}`) : each));
    return (page = { ...page, items: await Promise.all(fresh) });
  };
}

export async function evaluationsPage({ query, signal }) {
  const draw = (page) => [
    page.items.length
      ? card(null, table("Evaluations", COLUMNS, page.items.map(row)))
      : empty(query.status ? "No evaluation has that status." : "There are no evaluations yet."),
    pager(page, query),
  ];
  const actions = [
    linkButton(to(["strategies"]), "Strategies"),
    linkButton(to(["compare"]), "Compare two"),
    may("write") && linkButton(to(["new", "evaluation"]), "Start an evaluation", true),
  ];
  return [
    heading("Evaluations", { about: "Audits, treatment tests, surveys and calibrations, newest first.", actions }),
    h("div.filters", filter("Status", "status", [["", "Any"], ...STATUSES], query.status)),
    await live(signal, { load: loader(query), draw, busy: (page) => page.items.some(unfinished) }),
  ];
}
