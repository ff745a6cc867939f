// Starting an evaluation.

import { go, to } from "../addresses.js";
import { get, path, post } from "../api.js";
import { forecastFirst } from "../parts/forecast.js";
import { heading, link, notice } from "../parts/layout.js";
import { fillIn, requestFields } from "../parts/request.js";
import { sortOf } from "../results/changing.js";

async function commit(request, key) {
  const { id } = await post("v1/evaluations", request, { "Idempotency-Key": key });
  go(to(["evaluations", id]));
}

/** `query.like` is an evaluation whose request the form starts with. */
export async function startPage({ query }) {
  const like = query.like && (await get(path`v1/evaluations/${query.like}`));
  const { fields, request } = await requestFields(like ? { sort: sortOf(like.request) } : query);
  const asking = forecastFirst(fields, request, { title: "Forecast", label: "Start", commit });
  const gone = like ? fillIn(asking, like.request) : [];
  const about = "You see what it would cost before any model is called.";
  return [
    heading("Start an evaluation", { trail: [[to(["evaluations"]), "Evaluations"]], about }),
    like &&
      notice(
        ["Filled in from ", link(to(["evaluations", like.id]), "an earlier evaluation"), ", which stays as it is. "],
        "Settings that this form lacks are not carried over.",
        gone.length > 0 && ` What it had for these is no longer on offer: ${gone.join(", ")}.`,
      ),
    asking,
  ];
}
