// A schedule and its time zone, chosen in words or as cron, and checked by the gateway as they are typed.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { field, input, row, select } from "./forms.js";
import { note, notice } from "./layout.js";

// Each is the last three of cron's fields.
const DAYS = [
  ["* * *", "Every day"],
  ["* * 1-5", "Every weekday"],
  ["* * 1", "Every Monday"],
  ["1 * *", "On the first of each month"],
];
const HOURLY = "0 * * * *";
const PAUSE_MS = 200;

/** A time as the zone's clocks show it, with the zone's name. */
export function momentIn(time, timeZone) {
  try {
    return `${new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone })} ${timeZone}`;
  } catch {
    // The gateway may know a zone that this browser does not.
    return momentIn(time, "UTC");
  }
}

/** Two controls that write `cron`, and follow what is typed in it. */
function inWords(cron) {
  const often = select([[HOURLY, "Every hour"], ...DAYS, ["", "Another schedule"]]);
  const at = input({ type: "time", value: "06:00" });
  function read() {
    const [, minute, hour, days] = cron.value.trim().match(/^([0-5]?\d) ([01]?\d|2[0-3]) (.+)$/) ?? [];
    const known = DAYS.some(([each]) => each === days);
    often.value = known ? days : cron.value.trim() === HOURLY ? HOURLY : "";
    at.disabled = !known;
    if (known) at.value = [hour, minute].map((each) => each.padStart(2, "0")).join(":");
  }
  function write() {
    at.disabled = [HOURLY, ""].includes(often.value);
    const [hour, minute] = (at.value || "06:00").split(":").map(Number);
    if (often.value) cron.value = at.disabled ? HOURLY : `${minute} ${hour} ${often.value}`;
  }
  cron.addEventListener("input", read);
  for (const each of [often, at]) each.addEventListener("input", write);
  read();
  return row(field("How often", often), field("At", at));
}

export function scheduleFields({ schedule = "0 6 * * *", timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = {}) {
  const plain = { required: true, autocapitalize: "none", spellcheck: "false" };
  const controls = {
    schedule: input({ ...plain, value: schedule, maxlength: 200 }),
    timezone: input({ ...plain, value: timezone, maxlength: 64, list: "zones" }),
  };
  const values = () => ({ schedule: controls.schedule.value.trim(), timezone: controls.timezone.value.trim() });
  const understood = h("div", { role: "status" });
  let edits = 0;

  function refuse(problem) {
    const { field: name, message: why } = problem.mistakes?.find((each) => each.field in controls) ?? {};
    if (!name) return fill(understood);
    const message = name === "timezone" ? `The time zone ${why}` : `That is no schedule: ${why}`;
    controls[name].setCustomValidity(message);
    fill(understood, notice(message));
    // To the form this is an edit, which withdraws a forecast that was asked for before the answer came.
    element.parentElement?.dispatchEvent(new Event("input", { bubbles: true }));
  }

  async function check(mine) {
    if (mine !== edits) return;
    try {
      const { in_words, timezone, next_runs } = await get("v1/timetable", values());
      if (mine === edits) fill(understood, note(`${in_words}. Next run: ${momentIn(next_runs[0], timezone)}.`));
    } catch (problem) {
      if (mine === edits) refuse(problem);
    }
  }

  function oninput() {
    for (const each of Object.values(controls)) each.setCustomValidity("");
    setTimeout(check, PAUSE_MS, ++edits);
  }

  const element = h(
    "div.stack",
    { oninput },
    inWords(controls.schedule),
    row(
      field("Schedule", controls.schedule, "As cron: minute, hour, day, month, weekday."),
      field("Time zone", controls.timezone, "Type a city, such as Paris, and choose."),
    ),
    h("datalist", { id: "zones" }, [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((value) => h("option", { value }))),
    understood,
  );
  check(edits);
  return { element, values };
}
