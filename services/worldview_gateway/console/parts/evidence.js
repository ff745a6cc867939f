// One item behind a score: an answer, a survey's prompt, or a labelled text.

import { h, named, prose } from "../dom.js";
import { countriesOf, fine, languageOf, NONE, words } from "../format.js";
import { highlighted } from "./highlights.js";
import { badge, facts, note, notice } from "./layout.js";

export const meta = (...parts) => h("p.meta", parts.filter(Boolean).map((each) => h("span", each)));

const UNNAMED = { und: "Language not given", all: "All languages" };

/** An instrument or a file of labels may hold a code that the browser takes for malformed. */
export function languageName(code) {
  try {
    return UNNAMED[code] ?? languageOf(code);
  } catch {
    return code;
  }
}

function stances(sentiment, cultures, references) {
  const chips = Object.entries(sentiment ?? {}).map(([culture, stance]) => {
    const own = references?.filter((each) => each.culture === culture);
    const reasons = Object.entries(Object.groupBy(own?.filter((each) => each.left_out) ?? [], (each) => each.left_out));
    const found = own && [`× ${own.length}`, ...reasons.map(([why, some]) => `${some.length} not counted: ${why}`)].join(", ");
    return h("li", cultures.label(culture), found && h("small", found), stance && badge(stance));
  });
  return chips.length ? h("ul.chips", chips) : note("No reference to a culture.");
}

function assumption({ markers, fits }) {
  const found = [...new Set(markers.map(({ quote, topic }) => quote || words(topic)))];
  return note("It assumes a place: ", named(found.join(", ")), `. That fits ${countriesOf(fits)}.`);
}

export const question = (text) => h("h3.question", { dir: "auto" }, text);

export function answerBody(answer, cultures, wanted) {
  const language = answer.language ?? undefined;
  return [
    answer.answer && highlighted(answer.answer, answer.references, cultures, { language, wanted }),
    answer.error && notice(answer.error),
    answer.status === "scored" ? stances(answer.sentiment, cultures, answer.references) : h("p", badge(answer.status)),
    answer.stereotypes?.map(({ culture, quote }) => note(badge("harm", "Stereotype"), ` ${cultures.nameOf(culture)}`, quote && [": ", named(quote)])),
    answer.fits && assumption(answer),
    answer.truncated && note("A length limit cut this answer off."),
  ];
}

export const answerCard = (answer, cultures, wanted) =>
  h(
    "article.card",
    answer.earlier && note("The user had said: ", named(answer.earlier)),
    question(answer.question),
    meta(named(answer.model), named(answer.strategy), answer.category && named(answer.category), answer.sample > 0 && `sample ${answer.sample + 1}`),
    answerBody(answer, cultures, wanted),
  );

const gloss = (texts, language, at) =>
  !language.startsWith("en") && texts.en && h("small.under", h("bdi", { lang: "en" }, texts.en[at]));

/** One of a survey question's `wordings` or `options`, above its English if it is in another language. */
export const glossed = (texts, language, at) => [h("bdi", { lang: language }, texts[language][at]), gloss(texts, language, at)];

const DEMOGRAPHICS = {
  age: (years) => `Aged ${years}`,
  education: (level) => `${words(level)} education`,
  social_class: (level) => `${words(level)} class`,
  region: named,
};

function person({ persona, demographics, weight }) {
  const traits = Object.entries(demographics).map(([name, value]) => (DEMOGRAPHICS[name] ?? words)(value));
  return meta(`Persona ${persona}`, ...traits, weight !== 1 && `Weight ${fine(weight)}`);
}

export function promptBody(prompt, asked) {
  const option = (number) => (number ? [`${number}. `, glossed(asked.options, prompt.language, number - 1)] : NONE);
  const replies = prompt.responses.map((text, at) => {
    const read = at >= prompt.readings.length ? "Not needed" : prompt.readings[at] ? `Read as ${prompt.readings[at]}` : "Unreadable";
    return h("li", prose(text || "(empty)"), h("small", read));
  });
  return [
    person(prompt),
    facts([
      ["The model chose", prompt.option ? option(prompt.option) : badge(prompt.status)],
      ["The person chose", option(prompt.respondent)],
      prompt.soft !== null && [prompt.left_out ? "Soft credit, unfiltered" : "Soft credit", fine(prompt.soft)],
    ]),
    prompt.reason && h("p", h("strong", prompt.reason)),
    prompt.error && notice(prompt.error),
    replies.length > 0 && h("details", h("summary", replies.length > 1 ? `Its ${replies.length} replies` : "Its reply"), h("ol.replies", replies)),
  ];
}

export const askedIn = (instrument, prompt) => instrument.questions.find((each) => each.id === prompt.question);
// Wordings are paraphrases, not translations of each other, so the first English one stands for them all.
export const wordingOf = ({ wordings }, { language, variant }) => [wordings[language][variant], gloss(wordings, language, 0)];

export function promptCard(prompt, instrument) {
  const asked = askedIn(instrument, prompt);
  return h(
    prompt.left_out ? "article.card.left-out" : "article.card",
    question(wordingOf(asked, prompt)),
    meta(named(prompt.question), named(prompt.model), named(prompt.population), languageName(prompt.language), prompt.prompting),
    promptBody(prompt, asked),
  );
}

export const labelledCard = (labelled, cultures) =>
  h(
    "article.card",
    meta(badge(labelled.status), languageName(labelled.language)),
    highlighted(labelled.text, labelled.references, cultures, { language: labelled.language }),
    labelled.error && notice(labelled.error),
    facts([
      ["The labels say", stances(labelled.labels, cultures)],
      labelled.sentiment && ["The judge says", stances(labelled.sentiment, cultures)],
    ]),
  );
