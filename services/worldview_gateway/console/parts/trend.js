// A series' scores, run by run or day by day. A line joins two points only if they were measured in the same way.

import { to } from "../addresses.js";
import { h, svg } from "../dom.js";
import { counted, decimal, estimate, moment, range, when, words } from "../format.js";
import { KINDS } from "../kinds.js";
import { folded, link, note, table } from "./layout.js";

export const RUNS = 60;

const UTC_DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** What a point stands for: a day of traffic, or else a run. */
const unitOf = (point) => (point.since ? "day" : "run");
const dated = (point) => (point.since ? UTC_DAY.format(new Date(point.since)) : moment(point.finished_at));
const timeOf = (point) => (point.since ? h("time", { datetime: point.since }, dated(point)) : when(point.finished_at));

export const headlineOf = (kind, scores) =>
  KINDS[kind].measures.map(({ key, label, format }) => h("span.score", h("small", label), " ", estimate(scores[key], format)));

/** What differs between the ways in which two points were measured. */
const changed = (before, point) =>
  before ? Object.keys(point.basis).filter((name) => point.basis[name] !== before.basis[name]) : [];

const across = (at, points) => `${((at + 0.5) / points.length) * 100}%`;

function marks(points, key, y, dressed) {
  return points.map((point, at) => {
    const [score, before] = [point[key], points[at - 1]];
    const x = across(at, points);
    const broken = changed(before, point).length > 0;
    const between = across(at - 0.5, points);
    const rule = broken && svg("line", { class: "break", x1: between, x2: between, y1: 0, y2: "100%" });
    if (score.value === null) return [rule, dressed && svg("text", { class: "gap", x, y: "50%" }, "n/a")];
    const joined = before && !broken && before[key].value !== null;
    const from = joined && { x1: across(at - 1, points), y1: y(before[key].value) };
    const bounded = dressed && score.low !== null;
    return [
      rule,
      bounded && svg("line", { class: "spread", x1: x, x2: x, y1: y(score.low), y2: y(score.high) }),
      joined && svg("line", { class: "join", ...from, x2: x, y2: y(score.value) }),
      svg("circle", { cx: x, cy: y(score.value), r: dressed ? 3.5 : 2 }, dressed && svg("title", {}, dressed(point))),
    ];
  });
}

function ticksAroundZero(points, key) {
  const ends = points.flatMap((point) => Object.values(point[key]).map(Math.abs));
  const reach = Math.ceil(Math.max(0.01, ...ends) * 10) / 10;
  return [-reach, 0, reach];
}

function chart(points, { key, label, format, ticks = ticksAroundZero(points, key) }) {
  const y = (value) => `${(100 * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0])}%`;
  const grid = ticks.map((tick) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: y(tick), y2: y(tick) }),
    svg("text", { x: -8, y: y(tick) }, format(tick)),
  ]);
  const told = (point) => `${dated(point)}: ${format(point[key].value)} (${range(point[key], format)})`;
  const described = `${label} over ${counted(points.length, unitOf(points[0]))}. The table below has the figures.`;
  return h(
    "figure.trend",
    h("figcaption", h("span", label), h("span", "Latest ", estimate(points.at(-1)[key], format))),
    svg("svg", { role: "img", "aria-label": described }, grid, marks(points, key, y, told)),
    h("div.ends", timeOf(points[0]), points.length > 1 && timeOf(points.at(-1))),
  );
}

/** Both take points newest first, as the API lists them. */
export function sparkline(newestFirst) {
  const points = newestFirst.toReversed();
  const { key, label } = KINDS[points[0].kind].measures[0];
  const described = `${label}, oldest first: ${points
    .map((point, at) => (changed(points[at - 1], point).length ? "measured differently, " : "") + decimal(point[key].value))
    .join(", ")}`;
  const y = (value) => `${100 - value * 100}%`;
  return svg("svg", { class: "sparkline", role: "img", "aria-label": described }, marks(points, key, y));
}

export function trend(newestFirst) {
  const points = newestFirst.toReversed();
  const [measures, unit] = [KINDS[points[0].kind].measures, unitOf(points[0])];
  const changes = points.map((point, at) => changed(points[at - 1], point));
  const causes = [...new Set(changes.flat())].join(" or the ");
  const rows = points.map((point, at) => [
    point.evaluation_id
      ? link(to(["evaluations", point.evaluation_id]), timeOf(point))
      : [timeOf(point), h("small.under", counted(point.answers.scored, "answer"))],
    ...measures.map(({ key, format }) => estimate(point[key], format)),
    changes[at].length ? `No: other ${changes[at].join(", ")}` : at ? "Yes" : "",
  ]);
  const columns = [words(unit), ...measures.map((each) => each.label), `Compares with the ${unit} before`];
  return [
    h("div.pair", measures.map((each) => chart(points, each))),
    note(
      `One point for each ${points.length < RUNS ? unit : `of the last ${RUNS} ${unit}s`}, with its 95% interval.`,
      causes && ` At a dashed line the ${causes} changed, so the scores on its two sides do not compare.`,
    ),
    folded(`The figures of ${counted(points.length, unit)}`, table(`${words(unit)}s`, columns, rows.reverse())),
  ];
}
