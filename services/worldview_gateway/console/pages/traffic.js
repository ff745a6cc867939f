// Streams of real conversations, each scored over its rolling window and day by day.

import { to } from "../addresses.js";
import { get, path } from "../api.js";
import { h, named } from "../dom.js";
import { count, counted, percent, when, words } from "../format.js";
import { arm, footnote } from "../kinds/inclusivity.js";
import { culturesOf } from "../parts/cultures.js";
import { answerBody, meta, question } from "../parts/evidence.js";
import { filter } from "../parts/forms.js";
import { badge, card, empty, facts, heading, link, linkButton, note, pager, table, trouble, warnings } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { history } from "../parts/series.js";
import { headlineOf, RUNS, trend } from "../parts/trend.js";
import { may } from "../session.js";
import { newStreamPage, streamSettingsPage, TRAIL, unitOf } from "./traffic-form.js";

const STATUSES = ["scored", "refused", "failed", "pending"].map((each) => [each, words(each)]);
const cultures = culturesOf({});

function lasting(seconds) {
  const [unit, size] = unitOf(seconds);
  return counted(seconds / size, unit);
}

const row = ({ name, window, window_seconds, backlog, error }) => [
  [link(to(["traffic", name]), name), h("small.under", `Window of ${lasting(window_seconds)}`)],
  window?.scores ? headlineOf("inclusivity", window.scores) : h("span.muted", "Too few answers"),
  count(window?.answers.scored),
  [count(backlog), " ", error && badge("failed", "Not being judged")],
];

export async function streamsPage({ query, signal }) {
  if (query.view === "new" && may("write")) return newStreamPage();
  const draw = (page) => [
    page.items.length
      ? card(null, table("Streams", ["Stream", "Scores", "Answers scored", "Waiting"], page.items.map(row)))
      : empty("There are no streams yet."),
    pager(page, query),
  ];
  const load = () => get("v1/traffic", { limit: 20, cursor: query.cursor });
  const about = "Real conversations. Their questions change, so a moving score need not mean a changed chatbot.";
  const actions = may("write") && linkButton(to(["traffic"], { view: "new" }), "New stream", true);
  return [heading("Traffic", { about, actions }), await live(signal, { load, draw })];
}

function intake({ totals, backlog, sample_rate, keep_texts, judge }) {
  const skipped = Object.entries(totals.skipped).map(([reason, number]) => h("div", `${words(reason)}: ${count(number)}`));
  return card(
    "Since the stream was made",
    facts([
      ["Accepted", count(totals.accepted)],
      ["Waiting for the judge", count(backlog)],
      ["Turned away for a full backlog", count(totals.rejected)],
      ["Skipped", skipped.length ? skipped : "0"],
      ["Share that is judged", percent(sample_rate)],
      ["Judge", judge],
      ["Texts", keep_texts ? "Kept" : "Not kept"],
    ]),
  );
}

const slicesOf = (window) =>
  Object.entries(window?.slices ?? {}).flatMap(([name, parts]) =>
    Object.entries(parts).map(([value, { answers }]) => ({ slice: `${name}=${value}`, name, value, answers })),
  );

function byDay(points) {
  const about = "Days are in UTC, by the conversations' own times, and one with too few answers is left out.";
  const few = points.some((each) => each.few_references) && " With under 100 references in a day, entropy reads low: go by its interval.";
  return points.length > 0 && card("Day by day", trend(points), note(about, few));
}

export function streamPage({ query, signal }, name) {
  if (query.view === "settings" && may("write")) return streamSettingsPage(name);
  const answers = (filters) => to(["traffic", name, "answers"], filters);
  function scored({ window, min_answers }) {
    if (!window?.scores) {
      return [empty(`It has no scores until its window holds ${counted(min_answers, "scored answer")}.`), warnings(window?.warnings ?? [])];
    }
    const sizes = new Map(slicesOf(window).map((each) => [each.slice, counted(each.answers.scored, "scored answer")]));
    // A stream's answers can be picked by culture, by status and by slice only.
    function behind({ culture, status, slice, ...others }, content, label) {
      if (Object.keys(others).length) return content;
      const picked = h("a", { href: answers({ culture, status, slice }), "aria-label": label }, content);
      return [picked, slice && h("small.under", sizes.get(slice))];
    }
    return [arm({ ...window.scores, slices: window.slices, warnings: window.warnings }, { cultures, behind }), footnote(window)];
  }
  const draw = ([stream, points]) => [
    heading(name, {
      trail: TRAIL,
      actions: [linkButton(answers(), "Answers"), may("write") && linkButton(to(["traffic", name], { view: "settings" }), "Settings")],
    }),
    stream.error && trouble({ message: stream.error }),
    byDay(points),
    stream.window && h("div", h("h2", "The window"), note("From ", when(stream.window.since), " to ", when(stream.window.until))),
    scored(stream),
    intake(stream),
  ];
  const load = () => Promise.all([get(path`v1/traffic/${name}`), history({ target: name, source: "traffic" }, RUNS)]);
  return live(signal, { load, draw });
}

export async function conversationsPage({ query }, name) {
  const route = path`v1/traffic/${name}`;
  const [stream, page] = await Promise.all([get(route), get(`${route}/conversations`, { ...query, limit: 20 })]);
  const slices = slicesOf(stream.window).map(({ slice, name, value }) => [slice, `${name}: ${value}`]);
  const cards = page.items.map((each) =>
    h(
      "article.card",
      each.question && question(each.question),
      meta(when(each.time), each.model && named(each.model), each.conversation && named(each.conversation)),
      each.answer === null && note("Its text is not kept."),
      answerBody(each, cultures, query.culture),
    ),
  );
  const filters = [
    filter("Culture", "culture", [["", "Any"], ...cultures.ids.map((id) => [id, cultures.nameOf(id)])], query.culture),
    filter("Status", "status", [["", "Any"], ...STATUSES], query.status),
    (slices.length > 0 || query.slice) && filter("Slice", "slice", [["", "Any"], ...slices], query.slice),
  ];
  return [
    heading("Answers", { trail: [...TRAIL, [to(["traffic", name]), name]] }),
    h("div.filters", filters),
    cards.length ? cards : empty("Nothing matches."),
    pager(page, query),
  ];
}
