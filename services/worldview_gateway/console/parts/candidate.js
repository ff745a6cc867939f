// One question in the review queue.

import { get, post } from "../api.js";
import { announce, fill, h, named, prose } from "../dom.js";
import { when, words } from "../format.js";
import { may } from "../session.js";
import { meta, question } from "./evidence.js";
import { action, field, form, input, textOf } from "./forms.js";
import { badge, folded, note } from "./layout.js";

const DONE = { accept: "accepted it", edit: "edited it", reject: "rejected it" };

function validated({ validation, question: wording, original }) {
  if (!validation) return null;
  const checks = validation.checks.map((each) => h("li", badge(each.verdict), ` ${words(each.criterion)}: `, named(each.rationale)));
  return [
    wording !== original && note("The validator read the first wording: ", named(original)),
    folded(["Validator: ", badge(validation.verdict), " ", named(validation.rationale)], h("ul.plain", checks)),
    validation.revision && validation.revision !== wording && note("It suggests: ", named(validation.revision)),
  ];
}

const reviewed = ({ reviewer, action: done, at, note: remark }) =>
  h("li", h("strong", named(reviewer)), ` ${DONE[done]}, `, when(at), remark && prose(remark));

function described(candidate) {
  const repeats = candidate.duplicate_of !== null && `repeats candidate ${candidate.duplicate_of}`;
  return [
    question(candidate.question),
    meta(badge(candidate.decision), named(candidate.category), `candidate ${candidate.position}`, repeats),
    validated(candidate),
    candidate.reviews.length > 0 && h("ul.plain.note", candidate.reviews.map(reviewed)),
  ];
}

/** With no `route`, it can only be read. `reviewer()` gives the name to review under, if the token does not. */
export function candidateCard(candidate, route, reviewer) {
  const [facts, holder] = [h("div.stack", described(candidate)), h("div.stack")];
  const article = h("article.card", { tabindex: -1 }, facts, holder);

  function show(fresh) {
    candidate = fresh;
    fill(facts, described(candidate));
  }

  async function review(done, remark, wording = candidate.question) {
    // What the card shows goes with every review, so that none undoes what its reviewer has not seen.
    const given = { action: done, question: wording, seen: candidate.reviews.length, reviewer: reviewer(), note: textOf(remark) };
    try {
      show(await post(`${route}/candidates/${candidate.position}/reviews`, given));
    } catch (problem) {
      // The card catches up, and what was typed stays.
      if (problem.status === 409) show((await get(`${route}/candidates`, { position: candidate.position })).items[0]);
      throw problem;
    }
    choosing();
    article.focus({ preventScroll: true });
    announce(`You ${DONE[done]}. It is ${candidate.decision}.`);
  }

  function choosing(remark = input({ dir: "auto", placeholder: "Note (optional)", "aria-label": "Note" })) {
    const outcome = h("div");
    const edit = h("button", { type: "button", onclick: () => editing(remark) }, "Edit");
    const accept = action("Accept", outcome, () => review("accept", remark), candidate.decision === "open" ? ".primary" : "");
    fill(holder, outcome, h("div.actions", accept, edit, action("Reject", outcome, () => review("reject", remark)), remark));
    return edit;
  }

  function editing(remark) {
    const suggested = candidate.question === candidate.original && candidate.validation?.revision;
    const wording = h("textarea", { rows: 2, dir: "auto", required: true }, suggested || candidate.question);
    const hint = "An edit counts as your approval, and voids the earlier reviews, a rejection too.";
    const cancel = h("button", { type: "button", onclick: () => choosing(remark).focus() }, "Cancel");
    fill(holder, form(field("New wording", wording, hint), "Save", () => review("edit", remark, wording.value), cancel));
    wording.focus();
  }

  if (route && may("write")) choosing();
  return article;
}
