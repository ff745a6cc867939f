// A form that says what a request would cost before it lets the request be made.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { count, money } from "../format.js";
import { action, form } from "./forms.js";
import { card, facts, note, notice } from "./layout.js";

function figures({ calls, input_tokens, output_tokens, cost, assumptions, outlook, warnings }) {
  const spread = calls.least === calls.most ? "" : ` (${count(calls.least)} to ${count(calls.most)})`;
  return [
    facts([
      ["Model calls", count(calls.expected) + spread],
      ["Tokens in", count(input_tokens)],
      ["Tokens out", count(output_tokens)],
      ["Cost", cost === null ? "Unknown: an endpoint has no prices" : money(cost)],
    ]),
    warnings.map((each) => notice(each)),
    outlook && h("p", outlook),
    note("The forecast assumes:"),
    h("ul.note", assumptions.map((each) => h("li", each))),
  ];
}

function unfold(element) {
  const fold = element.parentElement.closest("details");
  if (fold) unfold(Object.assign(fold, { open: true }));
}

/** `commit` is given the very request that was forecast, and a key that makes a second try harmless. */
export function forecastFirst(fields, request, { title, label, commit }) {
  const offer = h("div");
  let edits = 0;
  const asking = form(fields, "Forecast the calls", async () => {
    const [asked, before] = [request(), edits];
    const forecast = await post("v1/estimates", asked);
    if (edits !== before) return;
    const [key, outcome] = [crypto.getRandomValues(new Uint32Array(4)).join("-"), h("div")];
    const button = action(label, outcome, () => commit(asked, key), ".primary");
    const panel = card(title, figures(forecast), outcome, h("div.actions", button));
    fill(offer, panel);
    Object.assign(panel.querySelector("h2"), { tabIndex: -1 }).focus();
    panel.scrollIntoView({ block: "nearest" });
  });
  // The browser cannot point at a faulty field that is folded away, and then says nothing at all.
  asking.addEventListener("invalid", ({ target }) => unfold(target), { capture: true });
  asking.addEventListener("input", () => {
    edits++;
    fill(offer);
  });
  return h("div.stack.narrow", card(null, asking), offer);
}
