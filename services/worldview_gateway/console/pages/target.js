// One target: a trend for each of its series.

import { go, to } from "../addresses.js";
import { every, get, path, post, remove } from "../api.js";
import { fill, h, named } from "../dom.js";
import { count, words } from "../format.js";
import { action, confirmed } from "../parts/forms.js";
import { endpointsOf } from "../parts/jobs.js";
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

/** A sentence on the monitors whose request `uses` what is about to be deleted, or nothing. */
export async function monitorsThatNeed(uses) {
  const names = (await every("v1/monitors")).filter((each) => uses(each.evaluation)).map((each) => each.name);
  return names.length ? ` These monitors use it, and their runs will fail: ${names.join(", ")}.` : "";
}

function deleting(name, outcome) {
  const question = async () =>
    `Delete ${name}? Its trends and gauges go with it. Its evaluations stay.` +
    (await monitorsThatNeed((request) => endpointsOf(request).includes(name)));
  return confirmed("Delete", outcome, question, () => remove(path`v1/endpoints/${name}`).then(() => go(to(["targets"]))));
}

const pricesOf = ({ input_price, output_price }) =>
  input_price === null ? "Not given, so costs are unknown" : `${input_price} in, ${output_price} out, a million tokens`;

export async function targetPage(_, name) {
  const [endpoint, scores] = await Promise.all([get(path`v1/endpoints/${name}`), get("v1/scores")]);
  const cards = await Promise.all(ofTarget(scores.items, name).map(seriesCard));
  const outcome = h("div", { role: "status" });
  const actions = may("write") && [
    may("admin") && [linkButton(to(["targets", name, "edit"]), "Edit"), deleting(name, outcome)],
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
        ["Seconds for a reply", `${endpoint.timeout_seconds}`],
        ["Prices", pricesOf(endpoint)],
      ]),
    ),
  ];
}
