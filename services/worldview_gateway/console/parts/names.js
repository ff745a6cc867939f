// What evaluations and their arms are called.

import { words } from "../format.js";
import { KINDS } from "../kinds.js";
import { LABELS } from "../scores.js";

export function subjectOf(request, result) {
  if (KINDS[request.kind].subject) return KINDS[request.kind].subject(request);
  if (request.rejudge) return "earlier answers";
  if (!request.answers) return request.target ?? request.targets.join(", ");
  const models = [...new Set(result?.arms.map((arm) => arm.model))];
  return result?.questions?.name ?? (models.length === 1 ? models[0] : "uploaded answers");
}

export const titleOf = ({ request, result }) => `${KINDS[request.kind].noun} of ${subjectOf(request, result)}`;

/** The shortest names that tell the arms apart. */
export function armNames(arms) {
  const parts = arms.map((arm) => [arm.target ?? arm.model, arm.strategy, arm.cue, arm.population, arm.language, arm.prompting]);
  const varies = (at) => parts.some((each) => each[at] !== parts[0][at]);
  return parts.map((each) => each.filter((_, at) => varies(at)).join(" · ") || each[0]);
}

export const fullName = (arm) =>
  [arm.target ?? arm.model, arm.strategy, arm.cue, arm.population, arm.language, arm.prompting].filter(Boolean).join(" · ");

export const metricName = (metric) => LABELS[metric] ?? words(metric);
