// The pieces that every page is made of.

import { varied } from "../addresses.js";
import { h } from "../dom.js";
import { range, words } from "../format.js";

export const link = (href, ...content) => h("a", { href }, ...content);
export const linkButton = (href, label, primary) => h(primary ? "a.button.primary" : "a.button", { href }, label);
export const note = (...content) => h("p.note", ...content);
export const loading = () => h("p.loading", { role: "status" }, "Loading…");
export const empty = (text, action) => h("div.empty", h("p", text), action);
export const folded = (summary, ...content) => h("details", h("summary", summary), ...content);
export const card = (title, ...content) => h("section.card", title && h("h2", title), ...content);
export const trouble = (problem) => h("p.notice.bad", { role: "alert" }, problem.message);
export const notice = (...content) => h("p.notice", ...content);

/** `trail` holds the pages above this one, each as its address and its name. */
export function heading(title, { trail = [], about, actions } = {}) {
  return h(
    "div.heading",
    h(
      "div",
      trail.length > 0 && h("nav.trail", { "aria-label": "Breadcrumb" }, trail.map((each) => link(...each))),
      h("h1", { tabindex: -1 }, title),
      about && h("p.about", about),
    ),
    actions && h("div.actions", actions),
  );
}

export function warnings(list, title = "Before you quote these scores") {
  if (!list.length) return null;
  const items = list.map((each) => h("li", each));
  return h("div.notice", h("strong", title), h("ul", items));
}

const TONES = {
  good: ["succeeded", "ok", "approved", "pass", "agreed", "positive"],
  bad: ["failed", "regressed", "rejected", "fail", "negative", "harm"],
  wary: ["inconclusive", "warning", "refused", "unreadable", "disagreed", "unvalidated", "concern"],
  busy: ["running", "queued"],
};

/** Its word and its sign say what its colour does. */
export function badge(state, label = state === "ok" ? "OK" : words(state)) {
  const tone = Object.keys(TONES).find((each) => TONES[each].includes(state)) ?? "plain";
  return h(`span.badge.${tone}`, label);
}

/** A row's first cell names it. On a phone each row becomes a list, under the columns' names. */
export function table(label, columns, rows) {
  const cell = (content, at) =>
    at ? h("td", { "data-label": columns[at] }, h("div", content)) : h("th", { scope: "row" }, content);
  const head = h("thead", h("tr", columns.map((each) => h("th", { scope: "col" }, each))));
  const body = h("tbody", rows.map((row) => h("tr", row.map(cell))));
  return h("div.scroller", h("table", { "aria-label": label }, head, body));
}

export const facts = (pairs) =>
  h("dl.facts", pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))));

export const tiles = (...each) => h("div.tiles", each);
export const tile = (label, value, ...more) => h("div.tile", h("h3", label), h("p.figure", value), ...more);

export function scoreTile(label, score, format, ...meaning) {
  const bounds = [score.low !== null && "95% interval ", h("span", range(score, format))];
  const interval = h("p.interval", score.value === null ? "Undefined, which is not 0" : bounds);
  return tile(label, format(score.value), interval, note(...meaning));
}

/** The API's cursors only go forward. The browser's back button goes the other way. */
export function pager(page, query) {
  if (!page.next_cursor && !query.cursor) return null;
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    query.cursor && linkButton(varied({}), "First page"),
    page.next_cursor && linkButton(varied({ cursor: page.next_cursor }), "Next page"),
  );
}
