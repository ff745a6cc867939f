// The answers behind a score.

import { to } from "../addresses.js";
import { get, path } from "../api.js";
import { h, named } from "../dom.js";
import { count, words } from "../format.js";
import { KINDS } from "../kinds.js";
import { culturesOf } from "../parts/cultures.js";
import { filter } from "../parts/forms.js";
import { empty, heading, link, pager } from "../parts/layout.js";
import { armNames, titleOf } from "../parts/names.js";

/** Each is a label, the API's name for the filter, and the options. */
const filtersOf = (evaluation, kind, context) => [
  ["Arm", "arm", [...armNames(evaluation.result?.arms ?? []).entries()]],
  ...kind.filters(evaluation, context),
  ["Status", "status", kind.statuses.map((each) => [each, words(each)])],
];

export async function answersPage({ query }, id) {
  const route = path`v1/evaluations/${id}`;
  const [evaluation, page] = await Promise.all([get(route), get(`${route}/answers`, { ...query, limit: 20, count: true })]);
  const kind = KINDS[evaluation.kind];
  const context = { evaluation, cultures: culturesOf(evaluation.request), extra: await kind.extra?.(route), query };
  const filters = filtersOf(evaluation, kind, context)
    .filter(([, name, options]) => options.length > 1 || (query[name] && name !== "arm"))
    .map(([label, name, options]) => filter(label, name, [["", "Any"], ...options], query[name]));
  const trail = [
    [to(["evaluations"]), "Evaluations"],
    [to(["evaluations", id], { arm: query.arm }), named(titleOf(evaluation))],
  ];
  const clear = Object.keys(query).length > 0 && link(to(["evaluations", id, "answers"]), "Clear the filters");
  const erased = evaluation.answers_expired_at && empty("Its answers have expired or been deleted.");
  return [
    heading(kind.items, { trail }),
    h("div.filters", filters),
    page.matches > 0 && h("p.muted", { role: "status" }, `${count(page.matches)} ${page.matches === 1 ? "match" : "matches"}`),
    page.items.length ? page.items.map((each) => kind.item(each, context)) : (erased ?? empty("Nothing matches.", clear)),
    pager(page, query),
  ];
}
