// The first screen: is anything wrong with the team's chatbots? The gateway puts the worst first.

import { to } from "../addresses.js";
import { get } from "../api.js";
import { h, named } from "../dom.js";
import { count, counted, when } from "../format.js";
import { badge, card, empty, heading, link, linkButton, note, pager, table } from "../parts/layout.js";
import { askedAs, history, ofTarget, sourceOf } from "../parts/series.js";
import { headlineOf, sparkline } from "../parts/trend.js";
import { may } from "../session.js";
import { states } from "./monitors.js";

const COLUMNS = ["Target", "Worst open finding", "Monitors", "Latest scores and trend"];

export const modelOf = (endpoint) => named(endpoint.model ?? "HTTP chatbot");

function worst({ finding, examined }) {
  if (!finding) return h("span.muted", examined ? "None" : "No audit or treatment test with findings yet");
  const { severity, headline, text, shared, evaluation_id, arm, finished_at } = finding;
  const opening = (label, query) => link(to(["evaluations", evaluation_id], query), label);
  if (shared) return [opening("It may share another target's finding"), h("small.under", "They were evaluated together on ", when(finished_at), ".")];
  return [badge(severity), " ", opening(named(headline), { arm }), h("small.under", named(text), " Found ", when(finished_at), ".")];
}

const failed = ({ failure }) =>
  failure && h("p", link(to(["evaluations", failure.evaluation_id]), "Its last evaluation failed"), h("small.under", named(failure.error)));

function watching({ name, monitors }) {
  if (!monitors.length) return may("write") ? link(to(["new", "monitor"], { target: name }), "Add a monitor") : h("span.muted", "None");
  const why = ({ state, failures, reason }) => (failures > 0 || ["regressed", "inconclusive"].includes(state)) && h("small.clipped", reason);
  return h("ul.plain", monitors.map((each) => h("li", link(to(["monitors", each.name]), each.name), " ", states(each), why(each))));
}

/** The series that shows what is wrong, if one does. */
function telling({ name, monitors, finding }, scores) {
  const own = ofTarget(scores, name);
  const regressed = (series) => monitors.some((each) => each.state === "regressed" && each.name === series.monitor);
  const found = (series) => finding && finding.severity !== "note" && finding.evaluation_id === series.evaluation_id;
  return own.find(regressed) ?? own.find(found) ?? own[0];
}

async function trendOf(series) {
  if (!series) return h("span.muted", "No scores yet");
  const points = await history(series, 12);
  // The gauges pass over an evaluation that was measured otherwise, and the history has it.
  const [latest = series] = points;
  return [
    headlineOf(series.kind, latest),
    points.length > 1 && sparkline(points),
    h("small.under", `${askedAs(series)} · ${sourceOf(series)} · `, link(to(["evaluations", latest.evaluation_id]), when(latest.finished_at))),
  ];
}

const row = async (target, scores) => [
  [link(to(["targets", target.name]), target.name), h("small.under", modelOf(target))],
  [failed(target), worst(target)],
  watching(target),
  await trendOf(telling(target, scores)),
];

function answer({ total, standings, wrong }) {
  const { unsure = 0, untested = 0, clear = 0 } = standings;
  const rest = [unsure > 0 && `The evidence cannot tell for ${count(unsure)}.`, untested > 0 && `${count(untested)} ${untested === 1 ? "has" : "have"} not been tested.`];
  const first = wrong
    ? `${count(wrong)} of ${counted(total, "target")} ${wrong === 1 ? "needs" : "need"} attention.`
    : clear > 0 && `Nothing wrong was found in ${count(clear)} of ${counted(total, "target")}.`;
  const tone = wrong ? ".bad" : clear === total ? ".good" : "";
  return h(`p.notice.finding${tone}`, first && [h("strong", first), " "], rest.filter(Boolean).join(" "));
}

export async function targetsPage({ query }) {
  const [page, scores] = await Promise.all([get("v1/overview", { limit: 20, cursor: query.cursor }), get("v1/scores")]);
  const rows = await Promise.all(page.items.map((each) => row(each, scores.items)));
  const register = may("admin") && linkButton(to(["new", "target"]), "Register a target", true);
  const fromFile = may("write") && link(to(["new", "evaluation"], { sort: "file" }), "Or audit a file of answers");
  const key = note(
    "A finding is open until a later evaluation replaces it. Brackets hold 95% intervals. A trend is of the first ",
    "score, from 0 to 1, and breaks where the judge or the questions changed.",
  );
  return [
    heading("Targets", { about: "Your chatbots and judge models, with what is wrong first.", actions: register }),
    page.total
      ? [answer(page), card(null, h("div.overview", table("Targets", COLUMNS, rows)), key)]
      : empty(`No target is registered yet.${register ? "" : " That takes the admin scope."}`, fromFile),
    pager(page, query),
  ];
}
