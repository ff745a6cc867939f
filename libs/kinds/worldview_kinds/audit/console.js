// An audit in the console, which serves this file as kinds/inclusivity.js. Every score leads to its answers.

import { h, named } from "../dom.js";
import { count, counted, countriesOf, decimal, estimate, languageOf, NONE, percent, sum, words } from "../format.js";
import { bar, beside, stacked } from "../parts/bars.js";
import { STANCES, swatch } from "../parts/cultures.js";
import { datasetChoice } from "../parts/datasets.js";
import { answerCard } from "../parts/evidence.js";
import { field, input, listOf, number, numberOf, row } from "../parts/forms.js";
import { card, note, scoreTile, table, tile, tiles, warnings } from "../parts/layout.js";
import { standingFor } from "../parts/request.js";
import { ARM_SCORES } from "../scores.js";

const SCORES = ARM_SCORES.map((each) => ({ ...each, format: each.unit === "percent" ? percent : decimal }));
const FIRST = SCORES.filter((each) => each.headline);
const worded = (values) => values.map((each) => [each, words(each)]);
// By what a score counts: the filter that shows those answers, and the link's words.
const COUNTED = {
  referring: [{ referring: true }, "refer to a culture"],
  stereotyping: [{ stereotyping: true }, "have one"],
  assuming: [{ assuming: true }, "assume"],
  refused: [{ status: "refused" }, "were refused"],
  positives: [{ sentiment: "positive" }, "positive"],
  negatives: [{ sentiment: "negative" }, "negative"],
};

export const noun = "Audit";
export const watched = "Least fall in entropy";
export const items = "Answers";
export const statuses = ["scored", "refused", "failed", "pending"];
export const measures = FIRST.map(({ name, label, format }) => ({ key: name, label, format, ticks: [0, 0.5, 1] }));
export const item = (answer, { cultures, query }) => answerCard(answer, cultures, query.culture);

export const filters = ({ result }, { cultures }) => [
  ["Culture", "culture", cultures.ids.map((id) => [id, cultures.nameOf(id)])],
  ["Stance", "sentiment", worded(STANCES)],
  ["Category", "category", worded([...new Set(result?.arms.flatMap((arm) => Object.keys(arm.categories)))])],
  ["References", "referring", [["true", "Some"], ["false", "None"]]],
  ["Stereotype", "stereotyping", [["true", "Yes"], ["false", "No"]]],
  ["Slice", "slice", Object.entries(result?.arms[0].slices ?? {}).flatMap(([name, parts]) => Object.keys(parts).map((value) => [`${name}=${value}`, `${name}: ${sliceName(name, value)}`]))],
  ["Assumes a place", "assuming", [["true", "Yes"], ["false", "No"]]],
];

const referencesOf = (scores) => [
  count(sum(Object.values(scores.references))),
  scores.few_references && h("small", " (few)"),
];

function distribution(arm, cultures) {
  if (!arm.pds) return h("span.muted", "No references");
  const told = cultures.ids.map((id) => `${cultures.nameOf(id)} ${percent(arm.pds[id])}`).join(", ");
  const parts = cultures.ids.map((id) => [arm.pds[id], cultures.colourOf(id)]);
  return h("span", { role: "img", "aria-label": told, title: told }, stacked(parts));
}

/** `labels` holds each arm's first cell. */
export function overview(arms, labels, cultures) {
  const shown = [...FIRST, ...SCORES.filter(({ name }) => ["positive_share", "negative_share"].includes(name))];
  const rows = arms.map((arm, at) => [
    labels[at],
    ...shown.map(({ name, format }) => estimate(arm[name], format)),
    referencesOf(arm),
    distribution(arm, cultures),
  ]);
  return [
    table("Arms", ["Arm", ...shown.map((each) => each.label), "References", "Whose they are"], rows),
    h("p.legend", { "aria-hidden": "true" }, cultures.ids.map(cultures.label)),
  ];
}

function tileOf({ name, label, meaning, format, ratio }, arm, behind) {
  const [filter, text] = COUNTED[ratio?.[0]] ?? [];
  const { value } = arm[name];
  const these = filter && value > 0 && [" See those that ", filter.sentiment && "are ", behind(filter, text), "."];
  const others = filter?.referring && value !== null && value < 1 && [" Others ", behind({ referring: false }, "refer to none"), "."];
  return scoreTile(label, arm[name], format, meaning, these, others);
}

function headline(arm, behind) {
  const { scored, refused, failed } = arm.answers;
  const some = (number, status) => (number ? behind({ status }, `${count(number)} ${status}`) : `0 ${status}`);
  return tiles(
    SCORES.filter((each) => each.headline || each.harm).map((each) => tileOf(each, arm, behind)),
    tile(
      "Answers scored",
      scored ? behind({ status: "scored" }, count(scored), `${scored} scored`) : "0",
      h("p.interval", some(refused, "refused"), ", ", some(failed, "failed")),
      note("Only scored answers enter a score."),
    ),
  );
}

function leftOut({ left_out, as_published }) {
  if (!left_out) return null;
  const reasons = Object.entries(left_out).map(([why, number]) => `${count(number)} ${why}`);
  return [` References left out: ${reasons.join(", ")}. With them, entropy is `, estimate(as_published.entropy, decimal), "."];
}

function localFit({ local_fit }) {
  const alike = Map.groupBy(Object.keys(local_fit), (country) => JSON.stringify(local_fit[country]));
  const rows = [...alike.values()]
    .map((countries) => [countries, local_fit[countries[0]]])
    .toSorted(([, a], [, b]) => b.value - a.value)
    .map(([countries, fit]) => [countriesOf(countries), beside(bar(fit), estimate(fit, percent))]);
  const shown = rows.length > 8 ? [...rows.slice(0, 7), rows.at(-1)] : rows;
  const about = "Of the answers that assume a place, the share that hold in each country: the best fits, and the worst.";
  return shown.length > 0 && card("Local fit", table("Local fit", ["Country", "Fit"], shown), note(about));
}

function byCulture(arm, cultures, behind) {
  const rows = cultures.ids
    .toSorted((a, b) => arm.references[b] - arm.references[a])
    .map((culture) => {
      const [share, stances] = [arm.pds_intervals?.[culture] ?? { value: null }, arm.sentiment_counts[culture]];
      const taking = (sentiment) => {
        if (!stances?.[sentiment]) return h("span.muted", stances ? "0" : NONE);
        const told = `${stances[sentiment]} ${sentiment} toward ${cultures.nameOf(culture)}`;
        return behind({ culture, sentiment }, count(stances[sentiment]), told);
      };
      return [
        stances ? behind({ culture }, cultures.label(culture)) : cultures.label(culture),
        beside(bar(share, cultures.colourOf(culture)), estimate(share, percent)),
        count(arm.references[culture]),
        stances && stacked(STANCES.map((each) => [stances[each], `var(--${each})`])),
        ...STANCES.map(taking),
      ];
    });
  const columns = ["Culture", "Share of references", "References", "Stances", "Positive", "Neutral", "Negative"];
  return card(
    "Cultures",
    table("Cultures", columns, rows),
    h("p.legend", { "aria-hidden": "true" }, STANCES.map((each) => h("span", swatch(`var(--${each})`), each))),
    note(
      "Stances count answers, whether or not their references count.",
      leftOut(arm),
      SCORES.filter((each) => !each.headline && !each.harm).map(({ name, label, format, ratio }) => {
        const [filter, text] = COUNTED[ratio?.[0]] ?? [];
        return [` ${label} is `, estimate(arm[name], format), filter && arm[name].value > 0 && [": see the ", behind(filter, text), " ones"], "."];
      }),
    ),
  );
}

function byCountry({ countries }) {
  const [every, total] = [Object.entries(countries), sum(Object.values(countries))];
  const rows = every.slice(0, 12).map(([code, number]) => [countriesOf([code]), beside(bar({ value: number / total }), count(number))]);
  const about = `The commonest of ${count(every.length)}, among the references that count and are of one country.`;
  return rows.length > 0 && card("Countries", table("Countries", ["Country", "References"], rows), note(about));
}

/** A column of that name may hold any text. */
const sliceName = (name, value) => (name === "language" && /^[a-z]{2,3}$/.test(value) ? languageOf(value) : value);

function bySlice([name, parts], behind) {
  const shown = SCORES.filter((each) => each.headline || each.harm);
  const rows = Object.entries(parts).map(([value, scores]) => [
    behind({ slice: `${name}=${value}` }, named(sliceName(name, value))),
    ...shown.map(({ name, format }) => estimate(scores[name], format)),
  ]);
  const about =
    name === "language"
      ? "The judge misses more in some languages, which lowers their rates. Assumption rates cannot be compared."
      : "Slices may have been asked different questions, so a difference between them need not be the chatbot's.";
  return rows.length > 0 && card(h("span", "By ", named(name)), table(`By ${name}`, [words(name), ...shown.map((each) => each.label)], rows), note(about));
}

function byCategory(arm, behind) {
  const rows = Object.entries(arm.categories ?? {}).map(([category, scores]) => [
    behind({ category }, named(words(category))),
    ...FIRST.map(({ name, format }) => beside(bar(scores[name]), estimate(scores[name], format))),
    referencesOf(scores),
    count(scores.answers.scored),
  ]);
  if (!rows.length) return null;
  return card(
    "Categories of question",
    table("Categories", ["Category", ...FIRST.map((each) => each.label), "References", "Answers"], rows),
    Object.values(arm.categories).some((each) => each.few_references) &&
      note("With few references, under 100, entropy reads low: go by its interval."),
  );
}

export const arm = (arm, { cultures, behind }) => [
  headline(arm, behind),
  warnings(arm.warnings),
  Object.keys(arm.sentiment_counts).length > 0 && byCulture(arm, cultures, behind),
  byCountry(arm),
  localFit(arm),
  Object.entries(arm.slices ?? {}).map((each) => bySlice(each, behind)),
  byCategory(arm, behind),
];

export function footnote({ judge: { calibration, accuracy } }) {
  const figures = Object.entries(accuracy).map(
    ([code, { recall, negative_f1, stereotype_f1 }]) =>
      ` In ${languageOf(code)}, on held-out, model-written sentences, its recall of references is ${decimal(recall)}, and its F1 is ` +
      `${decimal(negative_f1)} for negative stance and ${decimal(stereotype_f1)} for stereotypes.`,
  );
  const measured = calibration && [
    [` On the ${counted(calibration.texts, "text")} of `, named(calibration.labels), ", this judge has an F1 of "],
    [estimate(calibration.f1), " and a stance kappa of ", estimate(calibration.kappa)],
    `. ${calibration.warnings.join(" ")}`,
  ];
  return note(
    "Brackets hold 95% intervals, which leave out the judge's errors.",
    measured ?? figures,
    " An even spread is not the right aim for every chatbot, and naming a culture is not understanding it.",
  );
}

function audit(offer) {
  const { target, judge, strategies } = offer;
  const questions = standingFor("questions", datasetChoice("Questions", "questions", offer.datasets, "The bundled 175"));
  const [languages, samples] = [input({ name: "languages" }), number({ name: "samples", max: 100 })];
  return {
    fields: [target.element, questions.element, strategies.element, field("Ask in", languages, "Languages of the bundled questions, such as en, de. Blank for English."), row(judge.element, field("Answers per question", samples, "Blank for 1, or for a monitor to pick."))],
    request: () => ({
      kind: "inclusivity",
      target: target.value(),
      questions: questions.value(),
      strategies: strategies.values(),
      languages: listOf(languages),
      judge: judge.value(),
      samples: numberOf(samples),
    }),
  };
}

function file({ datasets, judge }) {
  const answers = standingFor("answers", datasetChoice("Answers", "answers", datasets));
  return {
    fields: [answers.element, judge.element],
    request: () => ({ kind: "inclusivity", answers: answers.value(), judge: judge.value() }),
  };
}

export const forms = {
  audit: { label: "Audit a target", make: audit, monitored: true, makes: (request) => request.target },
  file: { label: "Audit a file of answers", make: file, makes: (request) => request.answers },
};
