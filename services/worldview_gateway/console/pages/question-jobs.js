// Jobs that write questions, and the sets published from them.

import { go, to, varied } from "../addresses.js";
import { every, get, post } from "../api.js";
import { h, named } from "../dom.js";
import { count, when } from "../format.js";
import { forecastFirst } from "../parts/forecast.js";
import { field, input, listOf, number, numberOf, row, select, textOf } from "../parts/forms.js";
import { jobStatus, unfinished } from "../parts/jobs.js";
import { card, empty, heading, link, linkButton, pager, table } from "../parts/layout.js";
import { live } from "../parts/live.js";
import { may } from "../session.js";
import { PURPOSES, questionSetPage, setAddress } from "./question-set.js";

export const topicOf = ({ request }) =>
  named(request.domain ?? request.categories?.join(", ") ?? "The bundled categories");

const jobRow = (job) => [
  [link(to(["questions", job.id]), topicOf(job)), h("small.under", `For ${PURPOSES[job.request.purpose].toLowerCase()}, written by ${job.request.writer}`)],
  jobStatus(job),
  job.result && `${count(job.result.written)}, of which ${count(job.result.passed)} passed validation`,
  when(job.created_at),
];

function published({ items, next_cursor }) {
  const rows = items.map((set) => [
    link(setAddress(set), set.name),
    count(set.version),
    count(set.count),
    when(set.created_at),
  ]);
  return card(
    "Published sets",
    table("Published sets", ["Set", "Version", "Questions", "Published"], rows),
    next_cursor && h("p", link(varied({ sets: next_cursor }), "Older sets")),
  );
}

export async function questionJobsPage({ query, signal }) {
  if (query.set) return questionSetPage(query);
  const columns = ["Topic", "Status", "Questions", "Created"];
  const draw = (page) => [
    page.items.length
      ? card("Review queues", table("Review queues", columns, page.items.map(jobRow)))
      : empty("No questions have been written yet. Audits use the bundled 175 unless given others."),
    pager(page, query),
  ];
  const load = () => get("v1/question-jobs", { limit: 20, cursor: query.cursor });
  const sets = await get("v1/question-sets", { limit: 20, cursor: query.sets });
  return [
    heading("Questions", {
      about: "A model writes questions for your domain. You review them, and publish a set.",
      actions: may("write") && linkButton(to(["new", "questions"]), "Have questions written", true),
    }),
    await live(signal, { load, draw, busy: (page) => page.items.some(unfinished) }),
    sets.items.length > 0 && published(sets),
  ];
}

export async function writingPage() {
  const models = (await every("v1/endpoints")).map(({ name }) => [name, name]);
  const purpose = select(Object.entries(PURPOSES));
  const writer = select([["", "Choose…"], ...models], "", { required: true });
  const validator = select([["", "The writer"], ...models]);
  const [domain, categories] = [h("textarea", { rows: 2, dir: "auto" }), input({ dir: "auto" })];
  const [each, approvals, cap] = [number({ max: 100 }), number({ value: 2, max: 10 }), number({ min: 0 })];
  const usual = "Blank for the bundled seven or, with a domain, for one. A treatment test's are same, local and stereotype.";
  const fields = [
    field("What they are for", purpose, "A treatment test sends the same requests for users of several countries."),
    row(field("Writer", writer), field("Validator", validator)),
    field("Domain", domain, "What your chatbot is for. Blank for general questions."),
    field("Categories", categories, `With commas between. ${usual}`),
    row(
      field("Questions per category", each, "Blank for 10, or for a treatment test 14."),
      field("Approvals", approvals, "Of each, by different reviewers."),
    ),
    field("Most model calls", cap, "It stops there, and can be resumed. Blank for no cap."),
  ];
  const request = () => ({
    kind: "questions",
    purpose: purpose.value,
    writer: writer.value,
    validator: textOf(validator),
    domain: textOf(domain),
    categories: listOf(categories),
    per_category: numberOf(each),
    approvals: numberOf(approvals),
    budget: { max_calls: numberOf(cap) },
  });
  async function commit(asked, key) {
    const { id } = await post("v1/question-jobs", asked, { "Idempotency-Key": key });
    go(to(["questions", id]));
  }
  return [
    heading("Have questions written", { trail: [[to(["questions"]), "Questions"]] }),
    forecastFirst(fields, request, { title: "Forecast", label: "Start", commit }),
  ];
}
