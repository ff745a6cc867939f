// A series is one target's scores under one way of asking, from one source. Series are never merged.

import { get } from "../api.js";
import { words } from "../format.js";
import { KINDS } from "../kinds.js";

const LABELS = ["kind", "target", "source", "monitor", "strategy", "cue", "population", "language", "prompting"];

/** The latest points of the series that `latest`, an item of /v1/scores, belongs to. */
export async function history(latest, limit) {
  const query = Object.fromEntries(LABELS.map((name) => [name, latest[name]]));
  return (await get("v1/scores/history", { ...query, limit })).items;
}

export const askedAs = (series) =>
  `${KINDS[series.kind].noun}: ${LABELS.slice(4).flatMap((name) => series[name] ?? []).join(", ")}`;

export const sourceOf = (series) => (series.monitor ? `Monitor ${series.monitor}` : `${words(series.source)}s`);

/** The chatbot as it is comes before fixes and surveys, and a monitor's scores before a trial's. */
export function ofTarget(scores, name) {
  const rank = (each) => 4 * Object.keys(KINDS).indexOf(each.kind) + 2 * (each.strategy !== "baseline") + !each.monitor;
  return scores.filter((each) => each.target === name && each.source !== "traffic").sort((a, b) => rank(a) - rank(b));
}
