// One monitor: its state and why, its trend, its latest verdict and its history.

import { go, to } from "../addresses.js";
import { get, path, post, put, remove } from "../api.js";
import { announce, h } from "../dom.js";
import { count, moment, money, when, words } from "../format.js";
import { KINDS } from "../kinds.js";
import { action } from "../parts/forms.js";
import { badge, card, empty, facts, heading, link, linkButton, note, notice, pager, table } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { titleOf } from "../parts/names.js";
import { askedAs, history } from "../parts/series.js";
import { RUNS, trend } from "../parts/trend.js";
import { may } from "../session.js";
import { ownerOf } from "./monitor-form.js";
import { nextRun, states } from "./monitors.js";
import { leastOf, outcomeOf, verdictCards } from "./verdict.js";

const PROMOTING = "Make this run the baseline? Later runs will be compared with it, in place of the present one.";
const DELETING = "Delete this monitor, with its history and its trend? Its evaluations stay.";

function baselineOf({ baseline, baseline_times }) {
  if (!baseline.length) return "Its first successful run";
  const label = (at) => (baseline.length > 1 ? `Pooled evaluation ${at + 1}, of ` : "The evaluation of ");
  return baseline.map((id, at) => h("div", link(to(["evaluations", id]), label(at), when(baseline_times[id]))));
}

function capsOf({ max_calls, max_tokens, max_cost }) {
  const caps = [
    max_calls !== null && `${count(max_calls)} calls`,
    max_tokens !== null && `${count(max_tokens)} tokens`,
    max_cost !== null && `a cost of ${money(max_cost)}`,
  ];
  return caps.filter(Boolean).join(", ") || "None";
}

/** A regression keeps its own reason while runs fail, so theirs is told beside it. */
function failure({ name, last_run, reason }) {
  if (last_run?.status !== "failed") return null;
  const opening = link(to(["monitors", name, "runs", last_run.id]), "Open that run");
  return notice(h("strong", "Its last run failed. "), last_run.reason !== reason && [last_run.reason, " "], opening);
}

function summary(monitor) {
  const { kind, budget } = monitor.evaluation;
  const { watched } = KINDS[kind];
  return card(
    null,
    h("p.finding", monitor.reason),
    failure(monitor),
    facts([
      watched && [`${watched} that it would catch`, monitor.detectable_fall === null ? "Not known" : leastOf(kind, monitor.detectable_fall)],
      monitor.sizing && !monitor.reason.includes(monitor.sizing.summary) && ["Size", monitor.sizing.summary],
      ["Schedule", [monitor.schedule_in_words, h("small.under", h("code", monitor.schedule), ` ${monitor.timezone}`)]],
      ["Next run", nextRun(monitor)],
      ["Baseline", baselineOf(monitor)],
      ["Cap on each evaluation", capsOf(budget)],
      ["Least effect", `${monitor.policy.least_effect}`],
    ]),
  );
}

function runs(monitor, page, route, look) {
  const outcome = h("div");
  function baseline({ status, evaluation_id, confirmation_id, started_at }) {
    if ([evaluation_id, confirmation_id].some((id) => monitor.baseline.includes(id))) return badge("baseline");
    if (status !== "succeeded" || !evaluation_id || !may("write")) return null;
    // The gateway takes the confirming evaluation where that is the one that this row shows.
    const promote = () => confirm(PROMOTING) && put(`${route}/baseline`, { evaluations: [evaluation_id] }).then(look);
    const button = action("Promote", outcome, promote, ".small");
    return Object.assign(button, { ariaLabel: `Promote the run of ${moment(started_at)}` });
  }
  const rows = page.items.map((run) => [
    [link(to(["monitors", monitor.name, "runs", run.id]), when(run.started_at)), h("small.under", words(run.trigger))],
    outcomeOf(run),
    run.reason && h("span.reason", run.reason),
    baseline(run),
  ]);
  if (!rows.length) return empty("It has not run yet.");
  return card("History", outcome, table("Runs", ["Run", "Outcome", "Why", "Baseline"], rows));
}

function controls(monitor, owner, route, outcome, look) {
  const calling = (part) => () => post(`${route}/${part}`).then(look);
  const deleting = () => confirm(DELETING) && remove(route).then(() => go(to(["monitors"])));
  return [
    !owner.undoes && [
      action("Delete", outcome, deleting),
      linkButton(to(["monitors", monitor.name, "edit"]), "Edit"),
      monitor.paused ? action("Resume", outcome, calling("resume")) : action("Pause", outcome, calling("pause")),
    ],
    action("Run now", outcome, calling("runs"), ".primary"),
  ];
}

function underWay({ evaluation_id, confirmation_id } = {}) {
  const following = link(to(["evaluations", confirmation_id ?? evaluation_id]), "Follow it");
  return evaluation_id && note(`A ${confirmation_id ? "confirming " : ""}run is under way. `, following);
}

/** What changes only when a run ends. */
async function findings(monitor, route) {
  const own = (await get("v1/scores")).items.filter((each) => each.monitor === monitor.name);
  const trends = own.map(async (series) => {
    const points = await history(series, RUNS);
    const whose = h("small", link(to(["targets", series.target]), series.target), ` · ${askedAs(series)}`);
    return points.length > 0 && card(["Trend", whose], trend(points));
  });
  const verdict = monitor.last_success_id && get(route + path`/runs/${monitor.last_success_id}`).then((run) => verdictCards(monitor, run, 3));
  return Promise.all([...trends, verdict]);
}

export async function monitorPage({ query, signal }, name) {
  const route = path`v1/monitors/${name}`;
  const owner = await ownerOf(name);
  let ended = {};

  async function load() {
    const monitor = await get(route);
    const page = await get(`${route}/runs`, { limit: 10, cursor: query.cursor });
    const id = monitor.last_run?.id ?? null;
    if (ended.id !== id) {
      if (ended.cards) announce(`A run has ended. ${monitor.reason}`);
      ended = { id, cards: await findings(monitor, route) };
    }
    return { monitor, page };
  }

  function draw({ monitor, page }, look) {
    const outcome = h("div");
    return [
      heading(name, {
        trail: [[to(["monitors"]), "Monitors"]],
        about: [states(monitor), " ", monitor.last_run?.verdict?.recovered && monitor.state === "ok" && [outcomeOf(monitor.last_run), " "], titleOf({ request: monitor.evaluation })],
        actions: may("write") && controls(monitor, owner, route, outcome, look),
      }),
      outcome,
      owner.notice,
      underWay(page.items.find((run) => run.status === "running")),
      summary(monitor),
      // Someone who is paging through the history should not have to scroll to it again.
      !query.cursor && ended.cards,
      runs(monitor, page, route, look),
      pager(page, query),
    ];
  }

  return live(signal, { load, draw, busy: ({ monitor }) => monitor.running });
}
