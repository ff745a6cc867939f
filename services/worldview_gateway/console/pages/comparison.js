// Two stored evaluations, side by side.

import { reportOf, to } from "../addresses.js";
import { get, path } from "../api.js";
import { h, named } from "../dom.js";
import { moment } from "../format.js";
import { KINDS } from "../kinds.js";
import { culturesOf } from "../parts/cultures.js";
import { filter } from "../parts/forms.js";
import { card, empty, heading, link, linkButton, note, notice, trouble, warnings } from "../parts/layout.js";
import { armNames, fullName, titleOf } from "../parts/names.js";
import { costsCard } from "../results/costs.js";
import { differences } from "../results/differences.js";

const OFFERED = 50;

const option = (each) => [each.id, `${titleOf(each)} · ${moment(each.created_at)} · …${each.id.slice(-4)}`];

function side(name, label, chosen, offered, query) {
  const listed = chosen && !offered.some(({ id }) => id === chosen.id) ? [chosen, ...offered] : offered;
  const [arms, arm] = [chosen?.result?.arms ?? [], `arm_${name}`];
  const choices = [["", "Each"], ...armNames(arms).entries()];
  return h(
    "div.stack",
    filter(label, name, [["", "Choose…"], ...listed.map(option)], query[name], { [arm]: null }),
    arms.length > 1 && filter(`Arm of ${name.toUpperCase()}`, arm, choices, query[arm]),
  );
}

function compared(outcome, first, query) {
  const { arms, comparisons, judge } = outcome;
  // Both sides may be one evaluation, so an arm's id does not say which side it is on.
  const inFirst = query.arm_a ? 1 : first.result.arms.length;
  const names = arms.map((arm, at) => `${at < inFirst ? "A" : "B"}: ${fullName(arm)}`);
  const labels = arms.map(({ evaluation_id, arm }, at) =>
    link(to(["evaluations", evaluation_id], { arm }), named(names[at])),
  );
  const cultures = culturesOf(first.request);
  const { overview, footnote, differences: own = differences } = KINDS[first.kind];
  return [
    outcome.notice && notice(outcome.notice),
    card("Scores", overview(arms, labels, cultures)),
    warnings(arms.flatMap((arm, at) => arm.warnings.map((each) => [named(names[at]), `: ${each}`]))),
    card("Differences", own(comparisons, names, cultures, outcome)),
    costsCard(names, arms.map((arm) => arm.cost)),
    judge ? footnote({ judge }) : note("Brackets hold 95% intervals over personas."),
  ];
}

export async function comparisonPage({ query }) {
  const { a, b, arm_a, arm_b } = query;
  const [latest, first, second, outcome] = await Promise.all([
    get("v1/evaluations", { status: "succeeded", limit: OFFERED }),
    ...[a, b].map((id) => id && get(path`v1/evaluations/${id}`)),
    a && b && get("v1/comparisons", { a, b, arm_a, arm_b }).catch((problem) => problem),
  ]);
  const offered = latest.items.filter((each) => KINDS[each.kind].overview);
  const alike = offered.filter((each) => !first || each.kind === first.kind);
  const sides = [
    side("a", "A, the one before", first, offered, query),
    side("b", "B, the one after", second, alike, query),
  ];
  const actions = outcome?.arms && linkButton(reportOf(b, { against: a, arm_a, arm_b, every_pair: true }), "Open B's report, against A");
  const about = "B minus A, paired by question. They must have had the same judge.";
  return [
    heading("Compare two evaluations", { trail: [[to(["evaluations"]), "Evaluations"]], about, actions }),
    card(null, h("div.pair", sides)),
    !outcome && empty(offered.length ? "Choose two evaluations." : "No evaluation with arms has succeeded yet."),
    outcome && (outcome instanceof Error ? trouble(outcome) : compared(outcome, first, query)),
  ];
}
