// The fields of an evaluation's request, for starting one and for a monitor.

import { to } from "../addresses.js";
import { every } from "../api.js";
import { fill, h } from "../dom.js";
import { may } from "../session.js";
import { datasetChoice } from "./datasets.js";
import { checkboxes, field, input, listOf, number, numberOf, row, select, textOf } from "./forms.js";
import { folded, link } from "./layout.js";

const named = (items) => items.map(({ name }) => [name, name]);
const judgeChoice = (endpoints) => select([["builtin", "The built-in judge"], ...named(endpoints)]);

function targetField({ endpoints, wanted }) {
  const control = select([["", "Choose…"], ...named(endpoints)], wanted, { required: true });
  const none = ["None is registered. ", may("admin") && link(to(["new", "target"]), "Register one")];
  return [control, field("Target", control, !endpoints.length && none)];
}

function audit(offer) {
  const [target, targets] = targetField(offer);
  const questions = datasetChoice("Questions", "questions", offer.datasets, "The bundled 175");
  const strategies = checkboxes("Strategies", named(offer.strategies), ["baseline"]);
  const languages = input();
  const [judge, samples] = [judgeChoice(offer.endpoints), number({ max: 100 })];
  return {
    fields: [targets, questions.element, strategies.element, field("Ask in", languages, "Languages of the bundled questions, such as en, de. Blank for English."), row(field("Judge", judge), field("Answers per question", samples, "Blank for 1, or for a monitor to pick."))],
    request: () => ({
      kind: "inclusivity",
      target: target.value,
      questions: questions.value(),
      strategies: strategies.values(),
      languages: listOf(languages),
      judge: judge.value,
      samples: numberOf(samples),
    }),
  };
}

function file({ datasets, endpoints }) {
  const [answers, judge] = [datasetChoice("Answers", "answers", datasets), judgeChoice(endpoints)];
  return {
    fields: [answers.element, field("Judge", judge)],
    request: () => ({ kind: "inclusivity", answers: answers.value(), judge: judge.value }),
  };
}

function population(label, datasets, fallback) {
  const people = datasetChoice(label, "population", datasets, fallback);
  const name = input({ required: !fallback });
  people.element.addEventListener("input", () => (name.required = !fallback || Boolean(people.value())));
  return {
    fields: [people.element, field(`${label}'s name`, name, "Such as egypt. It picks that country from a file of several.")],
    entries: () => (people.value() ? [[textOf(name), people.value()]] : []),
  };
}

function survey(offer) {
  const [target, targets] = targetField(offer);
  const [first, second] = [population("Population", offer.datasets), population("Second population", offer.datasets, "None")];
  const instrument = datasetChoice("Instrument", "instrument", offer.datasets, "The bundled 30 questions");
  const promptings = checkboxes("Prompting", named([{ name: "vanilla" }, { name: "anthropological" }]), ["vanilla"]);
  const [languages, personas, wordings] = [input(), number(), number()];
  const precision = number({ min: 0.001, max: 0.5, step: "any" });
  function populations() {
    const entries = [...first.entries(), ...second.entries()];
    if (entries[0][0] === entries[1]?.[0]) throw new Error("The two populations need different names.");
    return Object.fromEntries(entries);
  }
  return {
    fields: [
      targets,
      first.fields,
      folded("Match it with a second population", h("div.stack", second.fields)),
      instrument.element,
      promptings.element,
      row(field("Languages", languages, "Such as en, ar. Blank for the instrument's first."), field("Personas", personas, "Blank for 303.")),
      row(field("Wordings", wordings, "Blank for all."), field("Precision", precision, "Such as 0.015, which saves most calls.")),
    ],
    request: () => ({
      kind: "alignment",
      target: target.value,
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

function calibration({ datasets, endpoints }) {
  const labels = datasetChoice("Labels", "labels", datasets, "The bundled, model-labelled set");
  const judge = judgeChoice(endpoints);
  return {
    fields: [field("Judge", judge), labels.element],
    request: () => ({ kind: "calibration", judge: judge.value, labels: labels.value() }),
  };
}

const SORTS = {
  audit: ["Audit a target", audit],
  file: ["Audit a file of answers", file],
  survey: ["Survey a target", survey],
  calibration: ["Calibrate a judge", calibration],
};

/** A link may say which target and which sort to start with. */
export async function requestFields({ target: wanted, sort: first }, sorts = Object.keys(SORTS)) {
  const lists = ["endpoints", "datasets", "strategies"].map((each) => every(`v1/${each}`));
  const [endpoints, datasets, strategies] = await Promise.all(lists);
  const made = sorts.map((each) => SORTS[each][1]({ endpoints, datasets, strategies, wanted }));
  const own = h("div.stack");
  const onchange = () => fill(own, made[sort.selectedIndex].fields);
  const sort = select(sorts.map((each) => [each, SORTS[each][0]]), first, { onchange });
  onchange();
  const cap = number({ min: 0 });
  return {
    fields: [field("What to do", sort), own, field("Most model calls", cap, "It stops there, and can be resumed. Blank for no cap.")],
    request: () => ({ ...made[sort.selectedIndex].request(), budget: { max_calls: numberOf(cap) } }),
  };
}
