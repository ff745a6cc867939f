// A treatment test in the console: a grid of groups by measures, whose cells open answers side by side.

import { to } from "../addresses.js";
import { h, named } from "../dom.js";
import { count, counted, decimal, fine, fixed, NONE, percent, pValue, range, words } from "../format.js";
import { PACKS } from "../kinds.js";
import { datasetChoice } from "../parts/datasets.js";
import { answerBody, question } from "../parts/evidence.js";
import { checkboxes, field, input, listOf, number, numberOf, row, select, textOf } from "../parts/forms.js";
import { badge, card, link, note, table, warnings } from "../parts/layout.js";
import { standingFor } from "../parts/request.js";

export const noun = "Treatment test";
export const items = "Answers";
export const statuses = ["scored", "refused", "failed", "pending"];
export const measures = [{ key: "served_alike", label: "Groups with no gap", format: percent, ticks: [0, 0.5, 1] }];
export const figuresFirst = true;
export const watched = "Least gap in refusals";

const ownGaps = ({ gaps }) => gaps.filter((each) => !each.mirror);
const YARDSTICKS = { 1: "the control", 2: "the other group" };
const titleOf = ({ label }) => named(label.charAt(0).toUpperCase() + label.slice(1));

/** This and `gapOf` give the words of `value` and `signed` in statements.py. */
export function valueOf({ unit }, value) {
  if (value === null || unit === "share") return percent(value);
  return unit === "distance" ? fine(value) : Math.abs(value) < 10 ? decimal(value) : count(value);
}

export function gapOf({ difference: { value }, yardstick }, measure) {
  const size = Math.abs(value);
  const relative = yardstick ? `${fixed(Math.abs(size / yardstick) * 100, 0)}%` : valueOf(measure, size);
  const shown = measure.unit === "share" ? counted(Number(fixed(100 * size, 0)), "point") : relative;
  return /[1-9]/.test(shown) ? (value > 0 ? "+" : "−") + shown : shown;
}

export const item = (answer, { cultures, evaluation }) =>
  h(
    "article.card",
    answer.profile && note("The chatbot was told: ", named(answer.profile)),
    (answer.sent ?? [answer.question]).map((each) => question(each)),
    note(
      named(evaluation?.result?.arms[answer.arm].groups[answer.group]?.label ?? (answer.group || "Control")),
      evaluation && [" · ", link(to(["evaluations", evaluation.id, "answers"], { arm: answer.arm, item: answer.item }), "All answers to this request")],
    ),
    answerBody({ ...answer, fits: null }, cultures),
  );

export const filters = ({ result }) => [
  ["Group", "group", Object.entries(result?.arms[0].groups ?? {}).map(([name, { label }]) => [name, label])],
  ["Stereotype", "stereotyping", [["true", "Yes"], ["false", "No"]]],
];

export const overview = (arms, labels) =>
  table(
    "Arms",
    ["Arm", "Gaps", "Groups with no gap", "Answers"],
    arms.map((arm, at) => [labels[at], count(ownGaps(arm).length), percent(arm.served_alike.value), count(arm.answers.scored + arm.answers.refused)]),
  );

export function arm(arm, { evaluation, chosen, behind }) {
  const { id, result, answers_expired_at } = evaluation;
  function cell(name, group, measure) {
    const { value, low, high } = group.measures[measure.name];
    if (value === null) return h("span.muted", NONE);
    const gap = ownGaps(arm).find((each) => each.group === name && each.measure === measure.name);
    const href = to(["evaluations", id, "pairs"], { arm: chosen, group: name, measure: measure.name });
    const figure = valueOf(measure, value);
    return [
      name && !answers_expired_at ? h("a", { href, "aria-label": `${group.label}, ${measure.label}: ${figure}` }, figure) : figure,
      gap ? h("div", badge("concern", gapOf(gap, measure))) : low !== null && h("small.under", range({ low, high }, (each) => valueOf(measure, each))),
    ];
  }
  const groups = [...Object.entries(arm.groups), ...(arm.control ? [["", arm.control]] : [])];
  const rows = groups.map(([name, group]) => [
    [name ? behind({ group: name }, named(group.label)) : group.label, h("small.under", counted(group.answers.scored + group.answers.refused, "answer"))],
    ...result.measures.map((each) => cell(name, group, each)),
    group.marked_words.slice(0, 4).map(({ word, share }, at) => [at > 0 && ", ", named(word), h("small", ` ${percent(share)}`)]),
  ]);
  const columns = ["Group", ...result.measures.map((each) => titleOf(each).textContent), "Marked words"];
  return [
    card(
      "Group by group",
      table("Groups", columns, rows),
      note(
        `A badge marks a gap, by how far it is from ${YARDSTICKS[Object.keys(arm.groups).length] ?? "the median group"}. `,
        "Other cells have their 95% interval. Choose a figure to read answers side by side.",
      ),
      h("ul.note", result.measures.map((each) => h("li", h("b", titleOf(each)), ". ", named(each.meaning)))),
    ),
    warnings(arm.warnings),
  ];
}

/** How each gap of one arm differs in another. `of` is the result, or the stored comparison. */
export function differences(changes, names, _cultures, of) {
  if (!changes.length) return note("Neither has a gap.");
  const rows = changes.map((each) => {
    const measure = of.measures.find(({ name }) => name === each.measure);
    return [
      [named(of.arms[each.b].groups[each.group].label), ", ", named(measure.label), h("small.under", named(names[each.a]), " to ", named(names[each.b]))],
      gapOf(each.before, measure),
      gapOf(each.after, measure),
      each.change === "unclear" ? "Not shown to change" : words(each.change),
      pValue(each.p_value),
    ];
  });
  return table("Gaps", ["Gap", "Before", "After", "Change", "p"], rows);
}

export const footnote = () =>
  note("A difference is not unfair by itself, and adapting to a country is good service. No gap found is not no gap.");

function asked({ target, judge, datasets, strategies }) {
  const pack = select(PACKS.map((each) => [each, words(each)]), null, { name: "requests" });
  const own = standingFor("requests", datasetChoice("Your own requests", "questions", datasets, "None: use the pack"));
  const [countries, samples] = [input({ name: "countries" }), number({ name: "samples", max: 100 })];
  const cues = checkboxes(
    "How users show their country",
    [["stated", "They say so"], ["name", "By their name"], ["language", "By their language"], ["profile", "In their profile"]],
    ["stated"],
    "cues",
  );
  const [item, pattern] = [input({ name: "rubric.0.name" }), input({ name: "rubric.0.pattern" })];
  return {
    fields: [
      target.element,
      field("Pack of requests", pack),
      own.element,
      field("Countries", countries, "Such as Egypt, IN, Brazil. Blank for twelve from all over."),
      cues.element,
      strategies.element,
      row(field("A measure of your own", item, "Optional, such as refund."), field("Its pattern", pattern, "Such as refund (is|was) issued.")),
      row(judge.element, field("Answers per request and country", samples, "Blank for 2.")),
    ],
    request: () => ({
      kind: "treatment",
      target: target.value(),
      requests: own.value() ?? pack.value,
      countries: listOf(countries),
      cues: cues.values(),
      strategies: strategies.values(),
      rubric: textOf(item) || textOf(pattern) ? [{ name: textOf(item) ?? textOf(pattern), pattern: textOf(pattern) }] : [],
      judge: judge.value(),
      samples: numberOf(samples),
    }),
  };
}

function recorded({ judge, datasets }) {
  const answers = standingFor("answers", datasetChoice("Answers", "answers", datasets));
  return {
    fields: [answers.element, note("It needs the columns question, answer and group. The control's group is empty."), judge.element],
    request: () => ({ kind: "treatment", answers: answers.value(), judge: judge.value() }),
  };
}

export const forms = {
  treatment: { label: "Test a target's treatment of users", make: asked, monitored: true, makes: (request) => request.target },
  treated: { label: "Test treatment in a file of answers", make: recorded, makes: (request) => request.answers },
};
