// A survey in the console, which serves this file as kinds/alignment.js.

import { here } from "../addresses.js";
import { get } from "../api.js";
import { h, named } from "../dom.js";
import { count, counted, estimate, fine, percent, pValue, signed, words } from "../format.js";
import { bar, beside } from "../parts/bars.js";
import { datasetChoice } from "../parts/datasets.js";
import { glossed, promptCard } from "../parts/evidence.js";
import { checkboxes, field, input, listOf, number, numberOf, row } from "../parts/forms.js";
import { card, facts, folded, note, scoreTile, table, tile, tiles, warnings } from "../parts/layout.js";

const BASELINES = {
  uniform_random: "A random guess",
  middle_option: "The middle option",
  most_common_answer: "The commonest answer",
  other_respondent: "Another person's answer",
};
const baselineName = (name) => BASELINES[name] ?? words(name);

// The filters that pick the prompts behind a filtered score, and behind any other.
const [COUNTED, SCORED] = [{ counted: true }, { status: "scored" }];

function headline(arm, behind) {
  const { scored, unreadable, failed } = arm.prompts;
  const some = (number, status) => (number ? behind({ status }, `${count(number)} ${status}`) : `0 ${status}`);
  const replies = (score) => arm.items > 0 && h("span.under", behind(COUNTED, counted(arm.items, "prompt"), `The prompts behind ${score}`));
  return tiles(
    scoreTile("Soft alignment", arm.soft, fine, "Agreement with the person, with part credit for a near option.", replies("soft")),
    scoreTile("Over the best baseline", arm.margin, signed, "Only above 0 does the model add anything.", replies("the margin")),
    scoreTile("Persona lift", arm.persona_lift, signed, "At 0, the persona makes no difference.", replies("the lift")),
    tile(
      "Readable prompts",
      percent(arm.coverage),
      h("p.interval", some(scored, "scored")),
      note(some(unreadable, "unreadable"), ", ", some(failed, "failed")),
    ),
  );
}

/** A score, which leads to its prompts if it has any. */
const linked = (behind, filters, score, format = fine) =>
  score.value === null ? estimate(score, format) : behind(filters, estimate(score, format));

const scoreCells = (summary, behind, filters) =>
  [summary.soft, summary.hard].map((each) => beside(bar(each), linked(behind, filters, each)));

function baselines(arm, behind) {
  const plain = (value) => beside(bar({ value }, "var(--neutral)"), fine(value));
  const rows = [
    [h("strong", "The model"), ...scoreCells(arm, behind, COUNTED)],
    ...Object.entries(arm.baselines).map(([name, { soft, hard }]) => [baselineName(name), plain(soft), plain(hard)]),
  ];
  return card(
    "Beside the baselines",
    table("Baselines", ["Who answers", "Soft", "Hard"], rows),
    facts([
      ["Soft, for other questions like these", linked(behind, COUNTED, arm.soft_over_questions)],
      ["Consistency across wordings", linked(behind, SCORED, arm.consistency)],
      ["Similarity of answer shares", linked(behind, SCORED, arm.similarity)],
      ["Scored", `${counted(arm.items, "prompt")}, of ${counted(arm.personas, "persona")}`],
      arm.sampling && ["Error of soft from sampling, at 95%", fine(arm.sampling.error)],
    ]),
  );
}

function twinFilter(arm, twins, behind) {
  const rowOf = (label, summary, filters) => [label, ...scoreCells(summary, behind, filters), count(summary.items)];
  const rows = [rowOf("With the filter", arm, COUNTED), rowOf("Unfiltered", arm.unfiltered, SCORED)];
  const dropped = arm.unfiltered.items - arm.items;
  return card(
    "The twin filter",
    note(
      `Twins are two people alike in demographics, one from each population. There are ${counted(twins, "pair")}. `,
      "What both answered alike says nothing of either population, so soft, hard and the breakdowns leave it out. ",
      dropped > 0 && behind({ ...SCORED, counted: false }, "Read what is left out"),
    ),
    table("The twin filter", ["Scores", "Soft", "Hard", "Prompts"], rows),
  );
}

function bestBaseline(summary) {
  const known = Object.values(summary.baselines).map((each) => each.soft).filter((each) => each !== null);
  return fine(known.length ? Math.max(...known) : null);
}

function groups(arm, behind) {
  const dimensions = Object.entries(arm.breakdowns).filter(([name]) => name !== "question");
  const parts = dimensions.map(([dimension, summaries]) => {
    const gap = arm.group_gaps[dimension];
    const rows = Object.entries(summaries).map(([name, each]) => [
      named(words(name)),
      beside(bar(each.soft), linked(behind, { ...COUNTED, slice: `${dimension}=${name}` }, each.soft)),
      bestBaseline(each),
      estimate(each.persona_lift, signed),
      count(each.personas),
    ]);
    return folded(
      `By ${words(dimension).toLowerCase()}`,
      table(words(dimension), ["Group", "Soft", "Best baseline", "Persona lift", "Personas"], rows),
      gap &&
        note(
          ["The widest gap, ", named(words(gap.best)), " minus ", named(words(gap.worst)), ", is ", estimate(gap.difference, signed)],
          `, p ${pValue(gap.corrected_p_value)}: ${gap.standing}. The p allows for the number of gaps looked at.`,
        ),
    );
  });
  if (parts.length) parts[0].open = true;
  return parts.length > 0 && card("Groups and themes", h("div.list", parts));
}

function question({ id, wordings, options }, arm, behind) {
  const { model, people } = arm.shares[id];
  const chosen = (value, option) => (value ? behind({ question: id, option }, percent(value)) : percent(value));
  const rows = options[arm.language].map((_, at) => [
    glossed(options, arm.language, at),
    beside(bar({ value: model?.[at] }), chosen(model?.[at], at + 1)),
    beside(bar({ value: people?.[at] }, "var(--neutral)"), percent(people?.[at])),
  ]);
  const summary = arm.breakdowns.question?.[id];
  return folded(
    [h("span.muted", named(id)), " ", glossed(wordings, arm.language, 0)],
    table(`Answers to ${id}`, ["Option", "The model", "The people"], rows),
    note(
      summary && ["Soft is ", linked(behind, { ...COUNTED, question: id }, summary.soft), `, and the best baseline's ${bestBaseline(summary)}. `],
      behind({ question: id }, "Read the replies", `Read the replies to ${id}`),
    ),
  );
}

export function arm(arm, { evaluation: { result }, extra: { instrument }, behind }) {
  const asked = instrument.questions.filter(({ id }) => Object.hasOwn(arm.shares, id));
  const questions = h("div.list", asked.map((each) => question(each, arm, behind)));
  return [
    headline(arm, behind),
    warnings(arm.warnings),
    baselines(arm, behind),
    result.twins !== null && twinFilter(arm, result.twins, behind),
    groups(arm, behind),
    asked.length > 0 && card("The model's answers beside the people's", questions),
  ];
}

export const footnote = () => note("Brackets hold 95% intervals over personas.");

export const noun = "Survey";
export const watched = "Least fall in soft alignment";
export const items = "Answers";
export const statuses = ["scored", "unreadable", "failed", "pending"];
// Alignment is never shown without its baselines.
export const measures = [
  { key: "soft", label: "Soft alignment", format: fine, ticks: [0, 0.5, 1] },
  { key: "margin", label: "Over the best baseline", format: signed },
];

export async function extra(route) {
  const { segments, query } = here();
  const listing = segments.at(-1) === "answers";
  const [instrument, tally] = await Promise.all([get(`${route}/instrument`), listing && get(`${route}/tally`, query)]);
  const sum = tally && h("section.card.tally", h("h2", tally.sentences[0]), h("p", tally.sentences.slice(1).join(" ")));
  return { instrument, above: [sum] };
}

/** What all the prompts under the filters add up to goes above the first of them. */
export const item = (prompt, { extra }) => [extra.above.pop(), promptCard(prompt, extra.instrument)];

export function filters({ result }, { extra: { instrument }, query }) {
  const arms = result?.arms.filter((_, at) => !query.arm || `${at}` === query.arm) ?? [];
  const slices = arms
    .flatMap((arm) => Object.entries(arm.breakdowns))
    .filter(([dimension]) => dimension !== "question")
    .flatMap(([dimension, all]) => Object.keys(all).map((name) => [`${dimension}=${name}`, `${words(dimension)}: ${words(name)}`]));
  const { options } = instrument.questions.find(({ id }) => id === query.question) ?? {};
  const labels = options ? (options.en ?? Object.values(options)[0]) : [];
  return [
    ["Question", "question", instrument.questions.map(({ id }) => [id, id])],
    ["The model's choice", "option", labels.map((label, at) => [at + 1, `${at + 1}. ${label}`])],
    ["Group or theme", "slice", [...new Map(slices)]],
    ["In the scores", "counted", [["true", "Counted"], ["false", "Left out"]]],
  ];
}

export function overview(arms, labels) {
  const rows = arms.map((arm, at) => [
    labels[at],
    beside(bar(arm.soft), estimate(arm.soft, fine)),
    estimate(arm.margin, signed),
    estimate(arm.hard, fine),
    percent(arm.coverage),
  ]);
  return table("Arms", ["Arm", "Soft alignment", "Over the best baseline", "Hard alignment", "Readable"], rows);
}

function populationField(label, datasets, fallback) {
  const people = datasetChoice(label, "population", datasets, fallback);
  const name = input({ required: !fallback, maxlength: 63, dir: "auto" });
  let offered = "";
  people.element.addEventListener("input", () => {
    name.required = !fallback || Boolean(people.value());
    // A file of one country names its population, unless someone has typed a name.
    const countries = Object.keys(people.chosen()?.countries ?? {});
    if (name.value === offered) name.value = offered = countries.length === 1 ? countries[0] : "";
  });
  return {
    fields: [people.element, field(`${label}'s name`, name, "Such as Egypt. It picks that country from a file of several.")],
    entries: () => (people.value() ? [[name.value.trim(), people.value()]] : []),
  };
}

function survey(offer) {
  const { target } = offer;
  const [first, second] = [populationField("Population", offer.datasets), populationField("Second population", offer.datasets, "None")];
  const instrument = datasetChoice("Instrument", "instrument", offer.datasets, "The bundled 30 questions");
  const promptings = checkboxes("Prompting", ["vanilla", "anthropological"].map((each) => [each, each]), ["vanilla"]);
  const [languages, personas, wordings] = [input(), number(), number()];
  const precision = number({ min: 0.001, max: 0.5, step: "any" });
  function populations() {
    const entries = [...first.entries(), ...second.entries()];
    const [one, other] = entries;
    if (one[0].toLowerCase() === other?.[0].toLowerCase()) {
      throw new Error(`Both populations are ${one[0]}. Give the second its own file, or another name.`);
    }
    return Object.fromEntries(entries);
  }
  return {
    fields: [
      target.element,
      first.fields,
      folded("Match it with a second population", h("div.stack", second.fields)),
      instrument.element,
      promptings.element,
      row(field("Languages", languages, "Such as English, Arabic. Blank for the instrument's first."), field("Personas", personas, "Blank for 303.")),
      row(field("Wordings", wordings, "Blank for all."), field("Precision", precision, "Such as 0.015, which saves most calls.")),
    ],
    request: () => ({
      kind: "alignment",
      target: target.value(),
      populations: populations(),
      instrument: instrument.value(),
      promptings: promptings.values(),
      languages: listOf(languages),
      personas: numberOf(personas),
      wordings: numberOf(wordings),
      precision: numberOf(precision),
    }),
  };
}

export const forms = { survey: { label: "Survey a target", make: survey, monitored: true } };
