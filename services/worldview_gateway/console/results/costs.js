// What each arm's answers cost, without the judging of them.

import { named } from "../dom.js";
import { count, decimal, fixed } from "../format.js";
import { card, note, table } from "../parts/layout.js";

const COLUMNS = ["Arm", "Calls", "Calls an answer", "Tokens in", "Tokens out", "Median seconds"];

/** An arm from a file has no cost, and no row. */
export function costsCard(names, costs) {
  const rows = costs.map(
    (cost, at) =>
      cost && [
        named(names[at]),
        count(cost.calls),
        fixed(cost.calls / cost.answers, 1),
        count(cost.input_tokens),
        count(cost.output_tokens),
        decimal(cost.median_seconds),
      ],
  );
  const shown = rows.filter(Boolean);
  return shown.length > 0 && card("Cost of the answers", table("Costs", COLUMNS, shown), note("The judge's calls are not among these."));
}
