// A button that deletes something, once its user has agreed to what goes with it.

import { remove } from "../api.js";
import { may } from "../session.js";
import { action } from "./forms.js";

// Someone else may have deleted it already.
const gone = (route) => remove(route).catch((problem) => problem.status === 404 || Promise.reject(problem));

export function deleteButton(label, { route, question, outcome, then, style }) {
  return may("write") && action(label, outcome, () => confirm(question) && gone(route).then(then), style);
}
