// What an evaluation found, the worst first, each with what to try next.

import { h } from "../dom.js";
import { badge, card, note } from "./layout.js";

const item = ({ severity, headline, text, question, quote, advice, prompt, command }) =>
  h(
    "li",
    h("h3", badge(severity), " ", headline),
    h("p", text),
    quote && [note("Asked: ", h("bdi", question)), h("blockquote", { dir: "auto" }, quote)],
    advice && note(h("b", "Try next. "), advice, prompt && [" ", h("q", prompt)], command && [" ", h("code", command)]),
  );

export const findingCards = (findings) => findings.length > 0 && card("Findings", h("ol.findings", findings.map(item)));
