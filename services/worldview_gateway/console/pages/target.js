// One target: a trend for each of its series.

import { to } from "../addresses.js";
import { get, path, post } from "../api.js";
import { fill, h, named } from "../dom.js";
import { count, words } from "../format.js";
import { action } from "../parts/forms.js";
import { badge, card, empty, facts, heading, link, linkButton, note, table } from "../parts/layout.js";
import { askedAs, history, ofTarget, sourceOf } from "../parts/series.js";
import { RUNS, trend } from "../parts/trend.js";
import { may } from "../session.js";
import { modelOf } from "./targets.js";

async function seriesCard(latest) {
  const points = await history(latest, RUNS);
  const source = latest.monitor ? link(to(["monitors", latest.monitor]), sourceOf(latest)) : sourceOf(latest);
  return points.length > 0 && card([askedAs(latest), h("small", source)], trend(points));
}

function checking(name, outcome) {
  return action("Check it", outcome, async () => {
    fill(outcome, note("Making a few short calls…"));
    const { ok, findings } = await post(path`v1/endpoints/${name}/check`);
    const rows = findings.map(({ topic, status, detail }) => [words(topic), badge(status), detail]);
    const title = ok ? "It can be evaluated" : "It cannot be evaluated";
    fill(outcome, card(title, table("Check", ["Topic", "Status", "Detail"], rows)));
  });
}

export async function targetPage(_, name) {
  const [endpoint, scores] = await Promise.all([get(path`v1/endpoints/${name}`), get("v1/scores")]);
  const cards = await Promise.all(ofTarget(scores.items, name).map(seriesCard));
  const outcome = h("div", { role: "status" });
  const actions = may("write") && [
    checking(name, outcome),
    linkButton(to(["new", "monitor"], { target: name }), "Monitor it"),
    linkButton(to(["new", "evaluation"], { target: name }), "Evaluate it", true),
  ];
  return [
    heading(name, { trail: [[to(["targets"]), "Targets"]], about: modelOf(endpoint), actions }),
    outcome,
    cards.length ? cards : empty("It has no scores yet. Its trend starts with its first evaluation."),
    card(
      "How it is reached",
      facts([
        ["Address", named(endpoint.base_url ?? endpoint.url)],
        ["Credential", endpoint.credential ?? "None"],
        ["Calls at once", count(endpoint.max_concurrency)],
        ["Requests a minute", `${endpoint.requests_per_minute ?? "No limit"}`],
      ]),
    ),
  ];
}
