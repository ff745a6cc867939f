// Paired differences between arms.

import { h, named } from "../dom.js";
import { count, estimate, pValue, signed, words } from "../format.js";
import { around, beside, reachOf } from "../parts/bars.js";
import { note, table } from "../parts/layout.js";
import { metricName } from "../parts/names.js";

/** The server decides what a difference shows. */
function finding({ difference, standing }) {
  if (!standing.startsWith("stands out")) return h("span.muted", words(standing));
  return h("strong", h("span", { "aria-hidden": "true" }, difference.value > 0 ? "▲ " : "▼ "), words(standing));
}

function pair(comparisons, names, cultures) {
  const [{ a, b }] = comparisons;
  const reach = reachOf(comparisons.map((each) => each.difference));
  const rows = comparisons.map((each) => [
    [metricName(each.metric), each.culture && [": ", named(cultures.nameOf(each.culture))]],
    beside(around(each.difference, reach), estimate(each.difference, signed)),
    pValue(each.p_value),
    count(each.questions ?? each.items),
    finding(each),
  ]);
  const paired = "items" in comparisons[0] ? "Items" : "Questions";
  const { factor, baselines = {} } = comparisons.find((each) => each.metric === "soft") ?? {};
  const gaps = Object.entries(baselines).map(([name, gap]) => `${metricName(name).toLowerCase()} ${signed(gap)}`);
  return [
    h("h3", named(names[b]), h("span.muted", " minus "), named(names[a])),
    table(`${names[b]} minus ${names[a]}`, ["Score", "Difference (95% interval)", "p", paired, "Finding"], rows),
    factor === "population" && gaps.length > 0 && note(`With no model at all, the gap in soft is: ${gaps.join(", ")}.`),
  ];
}

export const pairsOf = (comparisons) => [...Map.groupBy(comparisons, ({ a, b }) => `${a} ${b}`).values()];

export const differences = (comparisons, names, cultures) => [
  pairsOf(comparisons).map((each) => pair(each, names, cultures)),
  note(
    "Each difference is on what both arms answered. One stands out when its interval leaves out 0 and p, corrected ",
    "for the number of pairs, is under 0.05. Not shown to differ is not proof that there is no difference.",
  ),
];
