// What can be done to a stored evaluation. Its result never changes, so a change is a new run.

import { go, reload, to } from "../addresses.js";
import { path, remove } from "../api.js";
import { h } from "../dom.js";
import { KINDS } from "../kinds.js";
import { confirmed } from "../parts/forms.js";
import { unfinished } from "../parts/jobs.js";
import { linkButton } from "../parts/layout.js";
import { may } from "../session.js";

/** The form that could have made this request, if there is one. */
export const sortOf = (request) => Object.entries(KINDS[request.kind].forms).find(([, form]) => form.makes?.(request))?.[0];

export function changing(evaluation) {
  const { id, request, progress, answers_expired_at } = evaluation;
  if (!may("write") || unfinished(evaluation)) return null;
  const [route, outcome] = [path`v1/evaluations/${id}`, h("div")];
  const erase = () => remove(`${route}/answers`).then(reload);
  const forget = () => remove(route).then(() => go(to(["evaluations"])));
  return [
    outcome,
    h(
      "div.actions",
      sortOf(request) && linkButton(to(["new", "evaluation"], { like: id }), "Change and run again"),
      !answers_expired_at &&
        progress.done > 0 &&
        confirmed("Delete its answers", outcome, () => "Delete the texts of its answers for good? Its scores stay.", erase),
      confirmed("Delete", outcome, () => "Delete this evaluation for good, with its answers and its scores?", forget),
    ),
  ];
}
