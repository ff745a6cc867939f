// A monitor's run: what differs from the baseline, and the answers that changed most.

import { to } from "../addresses.js";
import { get, path } from "../api.js";
import { h, named } from "../dom.js";
import { counted, decimal, estimate, fine, moment, percent, pValue, signed } from "../format.js";
import { KINDS } from "../kinds.js";
import { around, beside, reachOf } from "../parts/bars.js";
import { culturesOf } from "../parts/cultures.js";
import { answerBody, askedIn, promptBody, question, wordingOf } from "../parts/evidence.js";
import { badge, card, folded, heading, link, linkButton, note, notice, table } from "../parts/layout.js";
import { metricName } from "../parts/names.js";
import { ARM_SCORES } from "../scores.js";

export const outcomeOf = (run) =>
  run.verdict?.recovered ? badge("ok", "Recovered") : badge(run.status === "succeeded" ? run.state : run.status);

/** A score's fall has the score's scale, and a gap is in percentage points, as the findings have it. */
export const leastOf = (kind, size) => (kind === "treatment" ? counted(Math.round(100 * size), "point") : decimal(size));

const regressed = (change) => (change.regressed ? badge("regressed") : h("span.muted", "No"));

/** Each measure has its own unit, so a gap is shown in the server's words. */
function gaps({ arm, changes }, run) {
  const rows = changes.map((each) => [
    named(each.summary.charAt(0).toUpperCase() + each.summary.slice(1)),
    pValue(each.p_value),
    regressed(each),
    link(to(["evaluations", run.confirmation_id ?? run.evaluation_id, "pairs"], { arm, group: each.group, measure: each.metric }), "Side by side"),
  ]);
  return table("Gaps", ["Gap", "p", "Regressed", "Answers"], rows);
}

function changes(list, cultures) {
  const reach = reachOf(list.map((each) => each.difference));
  const rows = list.map((each) => [
    [metricName(each.metric), each.culture && [": ", named(cultures.nameOf(each.culture))]],
    fine(each.baseline),
    fine(each.current),
    beside(around(each.difference, reach), estimate(each.difference, signed)),
    pValue(each.p_value),
    regressed(each),
  ]);
  return table("Changes", ["Score", "Baseline", "This run", "Difference (95% interval)", "p", "Regressed"], rows);
}

function power({ coverage, detectable_fall, more_samples }, kind) {
  const size = ({ personas, samples }) => (personas ? counted(personas, "persona") : counted(samples, "sample"));
  const better = more_samples.filter((each) => each.detectable_fall !== null && decimal(each.detectable_fall) !== decimal(detectable_fall));
  const sizes = [
    ...(detectable_fall === null ? [] : [leastOf(kind, detectable_fall)]),
    ...better.map((each) => `${decimal(each.detectable_fall)} with ${size(each)}`),
  ];
  const { watched } = KINDS[kind];
  return note(`Usable answers: ${percent(coverage)}.`, watched && sizes.length > 0 && ` ${watched} that it would catch: ${sizes.join(", or ")}.`);
}

function scores(arm, cultures) {
  const chief = (each) => each.primary || each.regressed || ARM_SCORES.some(({ name, headline }) => headline && name === each.metric);
  const [shown, rest] = [arm.changes.filter(chief), arm.changes.filter((each) => !chief(each))];
  return [
    shown.length > 0 && changes(shown, cultures),
    rest.length > 0 && folded(`${counted(rest.length, "other score")}, none regressed`, changes(rest, cultures)),
  ];
}

async function changedAnswers(monitor, run, cultures, most) {
  const { items } = await get(path`v1/monitors/${monitor.name}/runs/${run.id}/changes`);
  if (!items.length) return null;
  // By the answers themselves, since the monitor may have been of another kind then.
  const survey = items.some((each) => (each.after ?? each.before)?.prompting);
  const instrument = survey && (await get(path`v1/evaluations/${run.evaluation_id}/instrument`));
  function side(title, each) {
    const body = each && (survey ? promptBody(each, askedIn(instrument, each)) : answerBody(each, cultures));
    return h("div.side", h("h4", title), body ?? note("This answer has expired or been deleted."));
  }
  const pairs = items.slice(0, most).map(({ summary, before, after }) => {
    const asked = after ?? before;
    return h(
      "article.change",
      asked && question(survey ? wordingOf(askedIn(instrument, asked), asked) : asked.question),
      note(summary),
      h("div.pair", side("Baseline", before), side("This run", after)),
    );
  });
  const all = link(to(["monitors", monitor.name, "runs", run.id]), `All ${items.length} of them`);
  return card("The answers that changed most", pairs, items.length > most && h("p", all));
}

function judgeCheck({ agreement, texts, drifted }) {
  const told = `It reads ${percent(agreement)} of ${counted(texts, "fixed text")} as it did at the baseline.`;
  return drifted ? notice(`The judge has drifted. ${told}`) : note(`The judge has not drifted. ${told}`);
}

/** With at most `most` of the changed answers. */
export async function verdictCards(monitor, run, most = Infinity) {
  const cultures = culturesOf(monitor.evaluation);
  const { verdict, judge } = run;
  const told = (arm) => [
    verdict.arms.length > 1 && [h("h3", named(arm.name), " ", badge(arm.outcome)), h("p", arm.reason)],
    arm.changes.some((each) => each.summary) ? gaps(arm, run) : scores(arm, cultures),
    power(arm, monitor.evaluation.kind),
  ];
  return [
    card(
      ["Verdict", h("small", `Run of ${moment(run.started_at)}`)],
      verdict.reason !== run.reason && h("p", verdict.reason),
      verdict.arms.map(told),
      judge && judgeCheck(judge),
    ),
    await changedAnswers(monitor, run, cultures, most).catch((problem) => notice(problem.message)),
  ];
}

export async function runPage(_, name, id) {
  const route = path`v1/monitors/${name}`;
  const [monitor, run] = await Promise.all([get(route), get(route + path`/runs/${id}`)]);
  const opening = (evaluation, label) => evaluation && linkButton(to(["evaluations", evaluation]), label);
  return [
    heading(`Run of ${moment(run.started_at)}`, {
      trail: [[to(["monitors"]), "Monitors"], [to(["monitors", name]), name]],
      about: outcomeOf(run),
      actions: [
        opening(run.evaluation_id, run.confirmation_id ? "Its first evaluation" : "Its evaluation"),
        opening(run.confirmation_id, "The confirming one"),
      ],
    }),
    h("p.finding", run.reason ?? "It is under way."),
    run.verdict && (await verdictCards(monitor, run)),
  ];
}
