// What an uploaded file was found to hold, to be checked before anything is started on it.

import { named } from "../dom.js";
import { note } from "../parts/layout.js";

const each = (names) => [...new Set(names)].map((name, at) => [at > 0 && ", ", named(name)]);

/** Two sheets of one workbook are two datasets with one file's name. */
export const sourceName = ({ filename, options: { sheet } }) => (sheet ? `${filename}, ${sheet}` : filename);

export function contentsOf({ kind, arms, reading: { unused } }) {
  const [models, strategies] = ["model", "strategy"].map((name) => arms.map((arm) => arm[name]));
  const found = models.every((name) => name === "unnamed")
    ? "It names no model, so its answers are scored as one chatbot's."
    : ["Models found: ", each(models), "."];
  return [
    kind === "answers" && note(found, strategies.some((name) => name !== "baseline") && [" Strategies: ", each(strategies), "."]),
    unused.length > 0 && note("Columns not used: ", each(unused), "."),
  ];
}
