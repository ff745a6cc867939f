// A text with its references marked.

import { fill, h, prose } from "../dom.js";

// Of a long stretch with no reference, this many characters are kept at each end until all is asked for.
const CONTEXT = 140;

function shortened(characters, last) {
  if (characters.length <= 3 * CONTEXT) return characters.join("");
  const head = characters.slice(0, CONTEXT).join("").replace(/\s\S*$/, "");
  const tail = last ? "" : characters.slice(-CONTEXT).join("").replace(/^\S*\s/, "");
  return [head, " ", h("span.omitted", { title: "Text left out" }, "[…]"), " ", tail];
}

function pieces(text, references, whole, { colourOf, nameOf }, wanted) {
  // The API counts code points, and a string's own indexes count UTF-16 units.
  const characters = Array.from(text);
  const starting = Map.groupBy(references, (each) => each.start);
  const cuts = [...new Set([0, characters.length, ...references.flatMap((each) => [each.start, each.end])])];
  cuts.sort((a, b) => a - b);
  let over = [];
  return cuts.slice(1).map((end, at) => {
    const start = cuts[at];
    const stretch = characters.slice(start, end);
    over = [...over, ...(starting.get(start) ?? [])].filter((each) => each.end > start);
    if (!over.length) return whole ? stretch.join("") : shortened(stretch, end === characters.length);
    const { culture, left_out } = over.find((each) => each.culture === wanted) ?? over[0];
    const tag = (each) => nameOf(each.culture) + (each.left_out ? ` (not counted: ${each.left_out})` : "");
    const ending = over.filter((each) => each.end === end).map(tag);
    const attributes = { style: { "--colour": colourOf(culture) }, "data-cultures": ending.join(", ") || null };
    return h(left_out || (wanted && culture !== wanted) ? "mark.faint" : "mark", attributes, stretch.join(""));
  });
}

/** References that do not count, or are to cultures other than `wanted`, are marked more faintly. */
export function highlighted(text, references, cultures, { language, wanted } = {}) {
  const all = references ?? [];
  const few = wanted && text.length > 6 * CONTEXT ? all.filter((each) => each.culture === wanted) : all;
  const drawn = (whole) => pieces(text, whole ? all : few, whole, cultures, wanted);
  const body = prose(drawn(false), language);
  if (!body.querySelector(".omitted")) return prose(drawn(true), language);
  const button = h("button.small", { type: "button", "aria-expanded": "false" }, "Show the whole text");
  button.addEventListener("click", () => {
    const whole = button.ariaExpanded === "false";
    button.ariaExpanded = `${whole}`;
    button.textContent = whole ? "Show less" : "Show the whole text";
    fill(body, drawn(whole));
  });
  return [body, button];
}
