// One version of a published set, as it was published.

import { go, to } from "../addresses.js";
import { found, get, path } from "../api.js";
import { h, named } from "../dom.js";
import { counted, when } from "../format.js";
import { candidateCard } from "../parts/candidate.js";
import { deleteButton } from "../parts/deleting.js";
import { card, facts, heading, link, linkButton } from "../parts/layout.js";
import { may } from "../session.js";

// Each is also the name of the form that starts one.
export const PURPOSES = { audit: "An audit", treatment: "A treatment test" };

export const setAddress = ({ name, version }) => to(["questions"], { set: name, version });

export async function questionSetPage({ set: name, version }) {
  const set = await get(path`v1/question-sets/${name}`, { version });
  const { job_id, request, result } = set.provenance;
  const job = await found(path`v1/question-jobs/${job_id}`);
  const [title, outcome] = [`${set.name}, version ${set.version}`, h("div")];
  const actions = [
    deleteButton("Delete", {
      route: path`v1/datasets/${set.id}`,
      question: `Delete ${title}? Evaluations that used it keep their own copies.`,
      outcome,
      then: () => go(to(["questions"])),
    }),
    may("write") && linkButton(to(["new", "evaluation"], { sort: request.purpose }), "Start an evaluation", true),
  ];
  const about = [`${counted(set.count, "question")}, as published on `, when(set.created_at), ". A version never changes."];
  return [
    heading(title, { trail: [[to(["questions"]), "Questions"]], about, actions }),
    outcome,
    card(
      null,
      facts([
        ["For", PURPOSES[request.purpose]],
        ["Listed in forms as", `${set.name}-v${set.version}`],
        ["Written by", named(result.writer_model)],
        ["Its job", job ? link(to(["questions", job_id]), "The review queue as it is now") : "Deleted"],
      ]),
    ),
    set.questions.map((each) => candidateCard(each)),
  ];
}
