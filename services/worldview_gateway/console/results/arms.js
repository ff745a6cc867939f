// A result with arms: all of them in one table, the chosen one in full, and how it differs from the rest.

import { varied } from "../addresses.js";
import { h, named } from "../dom.js";
import { KINDS } from "../kinds.js";
import { card, folded } from "../parts/layout.js";
import { armNames, fullName } from "../parts/names.js";
import { costsCard } from "./costs.js";
import { differences, pairsOf } from "./differences.js";

function differencesOf(chosen, result, names, cultures) {
  const own = result.comparisons.filter(({ a, b }) => a === chosen || b === chosen);
  if (!own.length) return null;
  const pairs = pairsOf(own).length;
  const content = (KINDS[result.kind].differences ?? differences)(own, names, cultures, result);
  const many = pairs > 2 && folded([named(names[chosen]), ` against ${pairs} others`], h("div.stack", content));
  return card("Differences between arms", many || content);
}

/** `linking(arm)` gives `behind(filters, content, label)`, which makes a link to that arm's answers. */
export function armsResult(evaluation, cultures, linking, query) {
  const { result, extra, finding, usage } = evaluation;
  const { arms } = result;
  const chosen = Object.keys(arms).includes(query.arm) ? Number(query.arm) : 0;
  const [names, kind] = [armNames(arms), KINDS[result.kind]];
  const labels = names.map((name, arm) => {
    const attributes = { href: varied({ arm }), "aria-current": arm === chosen && "true", "data-place": `arm ${arm}` };
    return h("a", attributes, named(name));
  });
  return [
    arms.length > 1 && [
      card(
        ["Arms", h("small", "Choose one to read it in full")],
        finding.best && h("p.best", finding.best),
        kind.overview(arms, labels, cultures),
      ),
      costsCard(names, usage.arms),
      h("h2.chosen", named(fullName(arms[chosen]))),
    ],
    kind.arm(arms[chosen], { evaluation, chosen, cultures, extra, behind: linking(chosen) }),
    differencesOf(chosen, result, names, cultures),
    kind.footnote(result),
  ];
}
