// What an evaluation found: its findings, the worst first and each with what to try next, and its points.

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

const point = ({ question, sentences: [answer, ...support] }) =>
  h("section.tile", h("h2", question), h("p.answer", answer), support.length > 0 && note(support.join(" ")));

/** The questions that a report opens with, in the server's words. */
export const pointCards = (points) => points.length > 0 && h("div.points", points.map(point));
