// The progress of a durable job, be it an evaluation or the writing of questions.

import { to } from "../addresses.js";
import { post } from "../api.js";
import { announce, h } from "../dom.js";
import { count, counted, words } from "../format.js";
import { may } from "../session.js";
import { beside } from "./bars.js";
import { action, field, form, number, numberOf } from "./forms.js";
import { badge, card, linkButton, note, notice, trouble } from "./layout.js";
import { ticking } from "./redrawing.js";

export const unfinished = (job) => job.status === "queued" || job.status === "running";

const meter = ({ done, total }) => h("progress", { value: done, max: total || 1, "aria-label": "Progress" });
const share = ({ done, total }) => `${count(done)} of ${count(total)}`;

export const jobStatus = (job) => [
  badge(job.status),
  job.status === "running" && ticking(beside(meter(job.progress), h("small", share(job.progress)))),
  job.waiting && ticking(h("small.clipped", job.waiting)),
];

/** The registered targets and judges that a request calls. */
export const endpointsOf = ({ target, targets, judge, writer, validator }) =>
  [...new Set([target, ...(targets ?? []), judge, writer, validator])].filter((each) => each && each !== "builtin");

/** A resume would meet the same fault, so the way to its cause comes first. */
function mending({ error, request }, route) {
  const called = endpointsOf(request);
  const blamed = called.filter((name) => error.includes(`endpoint '${name}'`));
  const suspects = blamed.length || !error.includes("credential") ? blamed : called;
  if (!suspects.length) return null;
  if (!may("admin")) return note("Mend that before you resume. To change a target takes the admin scope.");
  const edit = (name) => linkButton(to(["targets", name, "edit"], { job: route.replace("v1/", "") }), `Edit ${name}`, true);
  return [note("Mend that first, or a resume will stop in the same way."), h("div.actions", suspects.map(edit))];
}

function resuming(job, route, look) {
  const { budget } = job.request;
  const cap = (value, step) => number({ min: 0, step, value });
  const caps = [
    ["max_calls", "Most calls", cap(budget.max_calls, 1)],
    ["max_tokens", "Most tokens", cap(budget.max_tokens, 1)],
    ["max_cost", "Most cost", cap(budget.max_cost, "any")],
  ].filter(([name]) => budget[name] !== null);
  const fields = caps.map(([, label, control]) => field(label, control, "In all, with what is spent. Blank for no cap."));
  return form([note("A resume keeps what is done, and pays for nothing twice."), fields], "Resume", async () => {
    const given = Object.fromEntries(caps.map(([name, , control]) => [name, numberOf(control)]));
    await post(`${route}/resume`, caps.length ? { budget: given } : {});
    await look();
  });
}

/** For a job that has not succeeded. `route` is its address in the API. */
export function jobPanel(job, route, look) {
  const outcome = h("div");
  const cancel = () => post(`${route}/cancel`).then(look);
  return card(
    job.status === "queued" ? "Waiting for a worker" : words(job.status),
    ticking(
      meter(job.progress),
      h("p", `${share(job.progress)} done, in ${counted(job.usage.calls, "model call")}.`),
      job.waiting && notice(job.waiting),
    ),
    job.error && [trouble({ message: job.error }), may("write") && mending(job, route)],
    may("write") && unfinished(job) && [outcome, h("div.actions", action("Cancel", outcome, cancel))],
    may("write") && !unfinished(job) && !job.answers_expired_at && resuming(job, route, look),
  );
}

/** Gives a function that tells a screen reader when the job's status has changed. */
export function statusTeller() {
  let last;
  return ({ status }) => {
    if (last && last !== status) announce(`The status is now: ${status}.`);
    last = status;
  };
}
