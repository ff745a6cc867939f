// One monitor: its state and why, its trend, its latest verdict and its history.

import { to } from "../addresses.js";
import { get, path, post, put } from "../api.js";
import { announce, h } from "../dom.js";
import { decimal, moment, when, words } from "../format.js";
import { KINDS } from "../kinds.js";
import { action } from "../parts/forms.js";
import { badge, card, empty, facts, heading, link, note, pager, table } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { titleOf } from "../parts/names.js";
import { askedAs, history } from "../parts/series.js";
import { RUNS, trend } from "../parts/trend.js";
import { may } from "../session.js";
import { nextRun, states } from "./monitors.js";
import { outcomeOf, verdictCards } from "./verdict.js";

const PROMOTING = "Make this run the baseline? Later runs will be compared with it, in place of the present one.";

function summary(monitor) {
  const baseline = monitor.baseline.map((id) => h("div", link(to(["evaluations", id]), id)));
  const { watched = "Least fall" } = KINDS[monitor.evaluation.kind];
  const fall = monitor.detectable_fall === null ? "Not known" : decimal(monitor.detectable_fall);
  return card(
    null,
    h("p.finding", monitor.reason),
    facts([
      [`${watched} that it would catch`, fall],
      monitor.sizing && !monitor.reason.includes(monitor.sizing.summary) && ["Size", monitor.sizing.summary],
      ["Schedule", [h("code", monitor.schedule), ` ${monitor.timezone}`]],
      ["Next run", nextRun(monitor)],
      ["Baseline", baseline.length ? baseline : "Its first successful run"],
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

function controls(monitor, route, outcome, look) {
  const calling = (part) => () => post(`${route}/${part}`).then(look);
  return [
    monitor.paused ? action("Resume", outcome, calling("resume")) : action("Pause", outcome, calling("pause")),
    action("Run now", outcome, calling("runs"), ".primary"),
  ];
}

function underWay({ evaluation_id, confirmation_id } = {}) {
  const following = link(to(["evaluations", confirmation_id ?? evaluation_id]), "Follow it");
  return evaluation_id && note(`A ${confirmation_id ? "confirming " : ""}run is under way. `, following);
}

/** What changes only when a run ends. */
async function findings(monitor) {
  const own = (await get("v1/scores")).items.filter((each) => each.monitor === monitor.name);
  const trends = own.map(async (series) => {
    const points = await history(series, RUNS);
    const whose = h("small", link(to(["targets", series.target]), series.target), ` · ${askedAs(series)}`);
    return points.length > 0 && card(["Trend", whose], trend(points));
  });
  return Promise.all([...trends, monitor.last_run?.verdict && verdictCards(monitor, monitor.last_run, 3)]);
}

export function monitorPage({ query, signal }, name) {
  const route = path`v1/monitors/${name}`;
  let ended = {};

  async function load() {
    const monitor = await get(route);
    const page = await get(`${route}/runs`, { limit: 10, cursor: query.cursor });
    const id = monitor.last_run?.id ?? null;
    if (ended.id !== id) {
      if (ended.cards) announce(`A run has ended. ${monitor.reason}`);
      ended = { id, cards: await findings(monitor) };
    }
    return { monitor, page };
  }

  function draw({ monitor, page }, look) {
    const outcome = h("div");
    return [
      heading(name, {
        trail: [[to(["monitors"]), "Monitors"]],
        about: [states(monitor), " ", titleOf({ request: monitor.evaluation })],
        actions: may("write") && controls(monitor, route, outcome, look),
      }),
      outcome,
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
