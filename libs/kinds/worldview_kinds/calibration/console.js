// A judge measured against labelled texts.

import { h } from "../dom.js";
import { count, decimal, estimate, percent, words } from "../format.js";
import { bar, beside } from "../parts/bars.js";
import { STANCES } from "../parts/cultures.js";
import { datasetChoice } from "../parts/datasets.js";
import { labelledCard, languageName } from "../parts/evidence.js";
import { card, note, scoreTile, table, tiles, warnings } from "../parts/layout.js";

function extraction(title, column, groups, label) {
  const rows = Object.entries(groups).map(([name, each]) => [
    label(name),
    beside(bar(each.f1), estimate(each.f1)),
    estimate(each.precision, percent),
    estimate(each.recall, percent),
    count(each.labelled),
  ]);
  return card(title, table(title, [column, "F1", "Precision", "Recall", "Labelled"], rows));
}

function stances({ confusion, references }) {
  const rows = STANCES.map((label) => [words(label), ...STANCES.map((said) => count(confusion[label]?.[said]))]);
  return card(
    "Stances",
    table("Stances", ["Labelled", ...STANCES.map((each) => `Judged ${each}`)], rows),
    note(`On the ${count(references)} references that the labels and the judge both have.`),
  );
}

export function whole(result, cultures, behind) {
  const some = (status) => {
    const told = `${count(result.texts[status] ?? 0)} ${status}`;
    return result.texts[status] ? behind({ status }, told) : told;
  };
  const { f1, precision, recall } = result.extraction;
  const texts = [some("agreed"), ", ", some("disagreed"), " and ", some("failed")];
  return [
    h("p", `Of ${count(result.labels.count)} texts: `, texts, "."),
    tiles(
      scoreTile("Precision", precision, percent, "Of the cultures that it found, those that were labelled."),
      scoreTile("Recall", recall, percent, "Of the labelled ones, those that it found. F1 is ", estimate(f1), "."),
      scoreTile("False alarms", result.false_alarms, percent, "Texts with no culture in which it found one."),
      scoreTile("Stance kappa", result.sentiment.kappa, decimal, "0 is chance, and 1 full agreement."),
    ),
    warnings(result.warnings),
    extraction("By culture", "Culture", result.cultures, cultures.label),
    extraction("By language", "Language", result.languages, languageName),
    [["Negative stance", result.negative], ["Stereotypes", result.stereotypes]].map(
      ([title, groups]) => groups.all && extraction(title, "Language", groups, languageName),
    ),
    stances(result.sentiment),
  ];
}

export const noun = "Calibration";
export const items = "Labelled texts";
export const statuses = ["agreed", "disagreed", "failed", "pending"];
export const item = (labelled, { cultures }) => labelledCard(labelled, cultures);
export const filters = () => [];
export const subject = ({ judge }) => (judge === "builtin" ? "the built-in judge" : judge);
export const outcome = (result) => h("span.score", h("small", "F1"), " ", estimate(result.extraction.f1));

function calibration({ datasets, judge }) {
  const labels = datasetChoice("Labels", "labels", datasets, "The bundled, model-labelled set");
  return {
    fields: [judge.element, labels.element],
    request: () => ({ kind: "calibration", judge: judge.value(), labels: labels.value() }),
  };
}

export const forms = { calibration: { label: "Calibrate a judge", make: calibration } };
