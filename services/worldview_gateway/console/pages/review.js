// A job's review queue, and publishing what it has approved.

import { go, to } from "../addresses.js";
import { get, path, post } from "../api.js";
import { fill, h, named } from "../dom.js";
import { counted, words } from "../format.js";
import { candidateCard } from "../parts/candidate.js";
import { deleteButton } from "../parts/deleting.js";
import { action, field, filter, form, input, NAME_HINT, nameInput, textOf } from "../parts/forms.js";
import { jobPanel, statusTeller, unfinished } from "../parts/jobs.js";
import { badge, card, empty, heading, link, notice, pager } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { caller, may } from "../session.js";
import { topicOf } from "./question-jobs.js";
import { PURPOSES, setAddress } from "./question-set.js";

const DECISIONS = ["open", "approved", "rejected", "duplicate"].map((each) => [each, words(each)]);
const REVIEWER = "worldview-reviewer";

function previewed({ questions, added, removed }) {
  const fresh = new Set(added.length < questions.length ? added : []);
  const line = (wording, mark) => h("li", named(wording), mark && [" ", badge(mark)]);
  return [
    h("ol", questions.map(({ question }) => line(question, fresh.has(question) && "new"))),
    removed.length > 0 && h("ul", removed.map((each) => line(each, "dropped"))),
  ];
}

function publishing(route) {
  const [name, offer] = [nameInput(), h("div.stack", { role: "status" })];
  async function publish(publication) {
    const set = await post(`${route}/publish`, publication);
    const told = `Published ${set.name}, version ${set.version}, with ${counted(set.count, "question")}.`;
    const use = `${PURPOSES[set.provenance.request.purpose]} can now use it.`;
    fill(offer, h("p.notice.good", `${told} ${use} `, link(setAddress(set), "Open the set")));
    offer.querySelector("a").focus();
  }
  const asking = form(h("div.narrow", field("Name of the set", name, NAME_HINT)), "Preview", async () => {
    fill(offer);
    const [wanted, outcome] = [name.value, h("div")];
    const preview = await get(`${route}/preview`, { name: wanted });
    if (name.value !== wanted) return;
    const button = action("Publish", outcome, () => publish({ name: wanted, fingerprint: preview.fingerprint }), ".primary");
    fill(offer, h("p", preview.sentences.join(" ")), previewed(preview), outcome, !preview.unchanged && h("div.actions", button));
  });
  asking.addEventListener("input", () => fill(offer));
  return card("Publish the approved questions", asking, offer);
}

function queue(page, route, query) {
  const oninput = () => sessionStorage.setItem(REVIEWER, own.value);
  const own = input({ value: sessionStorage.getItem(REVIEWER), oninput });
  function reviewer() {
    if (caller.personal || textOf(own)) return textOf(own);
    own.focus();
    throw new Error("Give your name first. Reviews are recorded under it.");
  }
  const options = [["", "All"], ...(caller.personal ? [["mine", "Awaiting me"]] : []), ...DECISIONS];
  const naming = !caller.personal && may("write") && field("Your name", own);
  const cards = page.items.map((each) => candidateCard(each, route, reviewer));
  return [
    h("div.filters", filter("Show", "show", options, query.show), naming),
    cards.length ? cards : empty("There are no such questions."),
    pager(page, query),
    may("write") && publishing(route),
  ];
}

export function reviewPage({ query, signal }, id) {
  const [route, tell] = [path`v1/question-jobs/${id}`, statusTeller()];
  const wanted = query.show === "mine" ? { reviewer: caller.name } : { decision: query.show };
  async function load() {
    const job = await get(route);
    const page = job.result && (await get(`${route}/candidates`, { ...wanted, limit: 20, cursor: query.cursor }));
    return { job, page };
  }
  function draw({ job, page }, look) {
    tell(job);
    const needs = counted(job.request.approvals, "approval");
    const about = `Model-written. Each question needs ${needs}, and one rejection rejects it.`;
    const outcome = h("div");
    const question = "Delete this job, with its questions and their reviews? The sets published from it stay.";
    const actions = !unfinished(job) && deleteButton("Delete", { route, question, outcome, then: () => go(to(["questions"])) });
    return [
      heading(topicOf(job), { trail: [[to(["questions"]), "Questions"]], about, actions }),
      outcome,
      page ? [job.result.warnings.map((each) => notice(each)), queue(page, route, query)] : jobPanel(job, route, look),
    ];
  }
  return live(signal, { load, draw, busy: ({ job }) => unfinished(job), settled: ({ page }) => Boolean(page) });
}
