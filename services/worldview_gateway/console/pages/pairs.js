// A group's answers, each beside another's to the same request, with the parts that differ marked.

import { to } from "../addresses.js";
import { get, path } from "../api.js";
import { h, named, prose } from "../dom.js";
import { question } from "../parts/evidence.js";
import { filter } from "../parts/forms.js";
import { badge, empty, heading, note } from "../parts/layout.js";
import { titleOf } from "../parts/names.js";

const side = ({ group, said, status, pieces }) =>
  h(
    "div.side",
    h("h3", named(group), status === "refused" && [" ", badge(status)]),
    said && note(named(said)),
    prose(pieces.map(({ text, differs }) => (differs ? h("mark.differs", text) : text))),
  );

export async function pairsPage({ query }, id) {
  const route = path`v1/evaluations/${id}`;
  const [evaluation, { items }] = await Promise.all([get(route), get(`${route}/pairs`, query)]);
  const { arms, measures } = evaluation.result;
  const groups = Object.entries(arms[query.arm ?? 0].groups).map(([name, { label }]) => [name, label]);
  const trail = [
    [to(["evaluations"]), "Evaluations"],
    [to(["evaluations", id], { arm: query.arm }), named(titleOf(evaluation))],
  ];
  const about = "The requests on which the group's answer differs most, each beside a usual answer. The parts that differ are marked.";
  return [
    heading("Answers side by side", { trail, about }),
    h(
      "div.filters",
      filter("Group", "group", groups, query.group),
      filter("Measure", "measure", measures.map(({ name, label }) => [name, label]), query.measure),
    ),
    items.map((each) => h("article.card", question(each.question), h("div.pair", side(each.own), side(each.other)))),
    !items.length && empty("No request has an answer for this group and one for another."),
  ];
}
