// Numbers and dates as words. What is undefined reads "n/a", never 0.

import { h } from "./dom.js";

export const NONE = "n/a";
const defined = (format) => (value) => (value === null || value === undefined ? NONE : format(value));
const minus = (text) => text.replace("-", "−");

export const count = defined((value) => value.toLocaleString("en"));
export const decimal = defined((value) => minus(value.toFixed(2)));
export const fine = defined((value) => minus(value.toFixed(3)));
export const signed = defined((value) => (value > 0 ? "+" : "") + fine(value));
export const pValue = defined((value) => (value < 0.001 ? "<0.001" : fine(value)));

/** Rounding never makes a few into none, or most into all. */
export const percent = defined((value) => {
  if (value > 0 && value < 0.005) return "<1%";
  return value < 1 && value >= 0.995 ? ">99%" : `${Math.round(value * 100)}%`;
});

export const money = defined((value) => value.toLocaleString("en", { maximumSignificantDigits: 3 }));
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const range = ({ low, high }, format) =>
  low === null || high === null ? "no interval" : `${format(low)} to ${format(high)}`;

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
