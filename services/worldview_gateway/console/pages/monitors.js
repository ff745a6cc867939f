// The team's monitors.

import { to } from "../addresses.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { moment, when } from "../format.js";
import { badge, card, empty, heading, link, linkButton, pager, table } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { titleOf } from "../parts/names.js";
import { momentIn } from "../parts/schedule.js";
import { may } from "../session.js";

export const states = (monitor) =>
  h(
    "span.badges",
    badge(monitor.state),
    monitor.running && badge("running"),
    monitor.paused && badge("paused"),
    monitor.judge_drift && badge("warning", "Judge drifted"),
    monitor.failures > 0 && badge("failed", monitor.failures > 1 ? `Last ${monitor.failures} runs failed` : "Last run failed"),
  );

export function nextRun({ paused, next_run_at, timezone }) {
  if (paused) return "Paused";
  const [there, here] = [momentIn(next_run_at, timezone), moment(next_run_at)];
  return [h("span", { title: next_run_at }, there), !there.startsWith(here) && h("small.under", `${here}, your time`)];
}

const row = (monitor) => [
  [link(to(["monitors", monitor.name]), monitor.name), h("small.under", titleOf({ request: monitor.evaluation }))],
  states(monitor),
  h("span.reason", monitor.reason),
  monitor.last_success_at ? when(monitor.last_success_at) : "Never",
  nextRun(monitor),
];

export async function monitorsPage({ query, signal }) {
  const draw = (page) => [
    page.items.length
      ? card(null, table("Monitors", ["Monitor", "State", "Why", "Last success", "Next run"], page.items.map(row)))
      : empty("There are no monitors yet."),
    pager(page, query),
  ];
  const load = () => get("v1/monitors", { limit: 20, cursor: query.cursor });
  return [
    heading("Monitors", {
      about: "Each runs an evaluation on a schedule, and compares it with a baseline.",
      actions: may("write") && linkButton(to(["new", "monitor"]), "Create a monitor", true),
    }),
    await live(signal, { load, draw, busy: (page) => page.items.some((each) => each.running) }),
  ];
}
