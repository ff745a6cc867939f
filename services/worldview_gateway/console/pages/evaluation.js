// One evaluation: its progress and then its result.

import { reportOf, to } from "../addresses.js";
import { file, get, path, save } from "../api.js";
import { h, named } from "../dom.js";
import { count, counted, money, when } from "../format.js";
import { KINDS } from "../kinds.js";
import { culturesOf } from "../parts/cultures.js";
import { findingCards, pointCards } from "../parts/findings.js";
import { action } from "../parts/forms.js";
import { jobPanel, statusTeller, unfinished } from "../parts/jobs.js";
import { badge, card, facts, heading, linkButton, notice } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { fullName, titleOf } from "../parts/names.js";
import { ticking } from "../parts/redrawing.js";
import { armsResult } from "../results/arms.js";
import { changing } from "../results/changing.js";

function resultOf(evaluation, query) {
  const { id, request, result, answers_expired_at, finding } = evaluation;
  const linking = (arm) => (filters, content, label) => {
    const href = to(["evaluations", id, "answers"], { arm, ...filters });
    return answers_expired_at ? content : h("a", { href, "aria-label": label }, content);
  };
  const cultures = culturesOf(request);
  const kind = KINDS[result.kind];
  const parts = [
    [findingCards(finding.findings), pointCards(finding.points)],
    result.arms ? armsResult(evaluation, cultures, linking, query) : kind.whole(result, cultures, linking()),
  ];
  return [h("p.finding", h("b", finding.headline), ". ", finding.lede), kind.figuresFirst ? parts.reverse() : parts];
}

function record({ id, result, usage, created_at, finished_at }) {
  const marked = (label, part) => part && [label, [named(part.name), h("small.under", part.fingerprint)]];
  const [arm, ...others] = result?.arms ?? [];
  const people = result?.populations?.map(({ name, personas, respondents, weight_column }) =>
    h(
      "div",
      [named(name), `: ${count(personas)} of ${counted(respondents, "respondent")}`],
      weight_column ? [", weighted by ", named(weight_column)] : ", unweighted",
    ),
  );
  return facts([
    ["Id", h("code", id)],
    arm && others.every((each) => each.model === arm.model) && ["Model", named(arm.model)],
    marked("Judge", result?.judge),
    marked("Questions", result?.questions ?? result?.instrument),
    marked("Labels", result?.labels),
    people && ["Personas", people],
    ["Created", when(created_at)],
    finished_at && ["Ended", when(finished_at)],
    ["Model calls", count(usage.calls)],
    usage.calls > 0 && ["Tokens", `${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out`],
    usage.calls > 0 && ["Cost", money(usage.cost)],
  ]);
}

function actionsOn({ id, kind, result, progress, answers_expired_at }, outcome) {
  const exporting = (format) =>
    action(`Export ${format.toUpperCase()}`, outcome, async () => {
      save(await file(path`v1/evaluations/${id}/export`, { format }), `answers-${id}.${format}`);
    });
  const answered = !answers_expired_at && progress.done > 0;
  const scored = result?.arms;
  return [
    answered && linkButton(to(["evaluations", id, "answers"]), KINDS[kind].items),
    scored && linkButton(to(["compare"], { a: id }), "Compare"),
    scored && answered && ["csv", "jsonl"].map(exporting),
    result && linkButton(reportOf(id), "Open the report", true),
  ];
}

export function evaluationPage({ query, signal }, id) {
  const [route, tell] = [path`v1/evaluations/${id}`, statusTeller()];
  async function load() {
    const evaluation = await get(route);
    if (!evaluation.result) return evaluation;
    const [finding, extra] = await Promise.all([get(`${route}/finding`), KINDS[evaluation.kind].extra?.(route)]);
    return { ...evaluation, finding, extra };
  }
  function draw(evaluation, look) {
    tell(evaluation);
    const { result, status, answers_expired_at: erased } = evaluation;
    const outcome = h("div");
    const lone = result?.arms?.length === 1 && [" · ", named(fullName(result.arms[0]))];
    return [
      heading(named(titleOf(evaluation)), {
        trail: [[to(["evaluations"]), "Evaluations"]],
        about: [badge(status), " ", when(evaluation.finished_at ?? evaluation.created_at), lone],
        actions: actionsOn(evaluation, outcome),
      }),
      outcome,
      erased && notice("Its answers expired or were deleted on ", when(erased), ". Its scores stay."),
      result ? resultOf(evaluation, query) : jobPanel(evaluation, route, look),
      card("Record", ticking(record(evaluation)), changing(evaluation)),
    ];
  }
  return live(signal, { load, draw, busy: unfinished, settled: (each) => each.status === "succeeded" });
}
