// Numbers and dates as words. What is undefined reads "n/a", never 0.
// The digits are those of worldview_core.scores.figures, so that the screen, the report and the terminal agree.

import { h } from "./dom.js";

export const NONE = "n/a";
const defined = (format) => (value) => (value === null || value === undefined ? NONE : format(value));

/** As Python rounds: an exact tie goes to the even digit, where toFixed would go up. What rounds to 0 has no sign. */
export function fixed(value, places) {
  const size = Math.abs(value);
  const tie = (size * 2 ** (places + 1)) % 2 === 1;
  const down = tie && size.toFixed(places + 1).replace(/\.?5$/, "");
  const digits = tie && down.at(-1) % 2 === 0 ? down : size.toFixed(places);
  return value < 0 && Number(digits) > 0 ? `−${digits}` : digits;
}

export const count = defined((value) => fixed(value, 0).replace(/\B(?=(\d{3})+$)/g, ","));
export const decimal = defined((value) => fixed(value, 2));
export const fine = defined((value) => fixed(value, 3));
export const signed = defined((value) => (Number(fine(value)) > 0 ? "+" : "") + fine(value));
export const pValue = defined((value) => (value < 0.001 ? "<0.001" : fine(value)));

/** Only none is 0%, and only all is 100%. */
export const percent = defined((value) => {
  if (value > 0 && value < 0.01) return "<1%";
  return value > 0.99 && value < 1 ? ">99%" : `${fixed(value * 100, 0)}%`;
});

export const money = defined((value) => value.toLocaleString("en", { maximumSignificantDigits: 3 }));
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** An interval's ends may be rounded outward. */
export function range({ low, high }, format) {
  if (low === null || high === null) return "no interval";
  return `${format(low).replace("<1", "0")} to ${format(high).replace(">99", "100")}`;
}

/** A score with its 95% interval. */
export function estimate(score, format = decimal) {
  if ((score?.value ?? null) === null) return h("span.muted", NONE);
  return h("span.estimate", h("b", format(score.value)), score.low !== null && [" ", h("small", `(${range(score, format)})`)]);
}

const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const moment = (time) => MOMENT.format(new Date(time));
export const when = defined((time) => h("time", { datetime: time, title: time }, moment(time)));

const REGIONS = new Intl.DisplayNames("en", { type: "region" });

/** The first few countries by name, from their codes. */
export function countriesOf(codes) {
  const names = codes.map((each) => REGIONS.of(each));
  if (names.length > 5) names.splice(4, Infinity, `${names.length - 4} more`);
  return names.length ? new Intl.ListFormat("en-GB").format(names) : "no country";
}

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
export const languageOf = (code) => LANGUAGES.of(code);
