// A button that deletes something, once its user has agreed to what goes with it.

import { Problem, ROOT, token } from "../api.js";
import { may } from "../session.js";
import { action } from "./forms.js";

async function remove(route) {
  const headers = token.get() ? { Authorization: `Bearer ${token.get()}` } : {};
  const response = await fetch(new URL(route, ROOT), { method: "DELETE", headers }).catch(() => null);
  if (!response) throw new Problem(0, "The gateway cannot be reached.");
  // Someone else may have deleted it already.
  if (response.ok || response.status === 404) return;
  const said = await response.json().catch(() => ({}));
  throw new Problem(response.status, said.detail ?? `The gateway answered ${response.status}.`);
}

export function deleteButton(label, { route, question, outcome, then, style }) {
  return may("write") && action(label, outcome, () => confirm(question) && remove(route).then(then), style);
}
