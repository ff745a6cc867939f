// Making a stream of traffic, changing its settings and deleting it.

import { go, to } from "../addresses.js";
import { every, found, get, path, put, remove } from "../api.js";
import { h } from "../dom.js";
import { words } from "../format.js";
import { action, checkboxes, field, form, input, listOf, NAME_HINT, nameInput, number, numberOf, row, select } from "../parts/forms.js";
import { card, heading, linkButton } from "../parts/layout.js";

export const TRAIL = [[to(["traffic"]), "Traffic"]];
const UNITS = [["day", 86_400], ["hour", 3600], ["minute", 60], ["second", 1]];
const NEW = {
  sample_rate: 1,
  window_seconds: 86_400,
  min_answers: 30,
  judge: "builtin",
  non_cultural: true,
  keep_texts: false,
  max_backlog: 10_000,
  slices: [],
  slice_gauges: [],
};
const SWITCHES = [
  ["keep_texts", "Keep the questions and answers"],
  ["non_cultural", "Count cited sources of no culture"],
];

/** The largest unit that measures it exactly, and that unit's seconds. */
export const unitOf = (seconds) => UNITS.find(([, each]) => seconds % each === 0);

function settings(stream, endpoints) {
  const [, size] = unitOf(stream.window_seconds);
  const length = number({ required: true, value: stream.window_seconds / size });
  const unit = select(UNITS.map(([name, seconds]) => [seconds, `${words(name)}s`]), `${size}`);
  // 0.07 times 100 is not 7.
  const rate = number({ required: true, min: 0, max: 100, step: "any", value: +(stream.sample_rate * 100).toPrecision(12) });
  const [least, backlog] = [stream.min_answers, stream.max_backlog].map((value) => number({ required: true, value }));
  const judges = new Set(["builtin", stream.judge, ...endpoints.map((each) => each.name)]);
  const judge = select([...judges].map((each) => [each, each === "builtin" ? "The built-in judge" : each]), stream.judge);
  const [slices, gauges] = [stream.slices, stream.slice_gauges].map((each) => input({ value: each.join(", ") }));
  const switches = checkboxes("Options", SWITCHES, SWITCHES.map(([name]) => name).filter((name) => stream[name]));
  function spec() {
    const [window_seconds, named, labelled] = [length.value * unit.value, listOf(slices) ?? [], listOf(gauges) ?? []];
    const stray = labelled.find((each) => !named.includes(each));
    if (window_seconds > 90 * 86_400) throw new Error("A window is at most 90 days long.");
    if (stray) throw new Error(`To have gauges of '${stray}', add it under Slice by.`);
    return {
      sample_rate: +(rate.value / 100).toPrecision(12),
      window_seconds,
      min_answers: numberOf(least),
      max_backlog: numberOf(backlog),
      judge: judge.value,
      slices: named,
      slice_gauges: labelled,
      ...Object.fromEntries(SWITCHES.map(([name]) => [name, switches.values().includes(name)])),
    };
  }
  const fields = [
    row(field("Window", length, "How far back the scores reach."), field("Unit", unit)),
    row(field("Percent judged", rate), field("Least answers", least, "With fewer, the window has no scores.")),
    row(field("Judge", judge, "Another judge starts the window anew."), field("Most waiting", backlog, "Past this, senders are told to wait.")),
    field("Slice by", slices, "Up to 8 names, such as language, market. No other attribute is stored."),
    field("Slices with gauges", gauges, "Those whose values may be labels in Prometheus."),
    switches.element,
  ];
  return { fields, spec };
}

/** What saving would remove for good. */
const losses = (stream, spec) => [
  ...(stream.keep_texts && !spec.keep_texts ? ["the kept texts"] : []),
  ...stream.slices.filter((each) => !spec.slices.includes(each)).map((each) => `the stored values of ${each}`),
];

export async function newStreamPage() {
  const [name, { fields, spec }] = [nameInput(), settings(NEW, await every("v1/endpoints"))];
  async function make() {
    const route = path`v1/traffic/${name.value}`;
    // The API would replace its settings without a word.
    if (await found(route)) throw new Error(`There is already a stream named '${name.value}'.`);
    await put(route, spec());
    go(to(["traffic", name.value]));
  }
  return [
    heading("New stream", { trail: TRAIL }),
    h("div.narrow", card(null, form([field("Name", name, NAME_HINT), fields], "Create", make))),
  ];
}

export async function streamSettingsPage(name) {
  const [route, page, outcome] = [path`v1/traffic/${name}`, to(["traffic", name]), h("div")];
  const [stream, endpoints] = await Promise.all([get(route), every("v1/endpoints")]);
  const { fields, spec } = settings(stream, endpoints);
  async function save() {
    const lost = losses(stream, spec());
    if (lost.length && !confirm(`This removes ${lost.join(" and ")}. Save?`)) return;
    await put(route, spec());
    go(page);
  }
  async function erase() {
    if (!confirm(`Delete the stream ${name}? Its answers, its history and its gauges go with it.`)) return;
    await remove(route);
    go(to(["traffic"]));
  }
  return [
    heading("Settings", { trail: [...TRAIL, [page, name]], actions: action("Delete", outcome, erase) }),
    outcome,
    h("div.narrow", card(null, form(fields, "Save", save, linkButton(page, "Cancel")))),
  ];
}
