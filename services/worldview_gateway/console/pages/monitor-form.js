// Creating a monitor.

import { go, to } from "../addresses.js";
import { found, path, put } from "../api.js";
import { forecastFirst } from "../parts/forecast.js";
import { field, input, NAME_HINT, nameInput, number, numberOf, row, textOf } from "../parts/forms.js";
import { heading } from "../parts/layout.js";
import { requestFields } from "../parts/request.js";

export async function monitorFormPage({ query }) {
  const evaluation = await requestFields(query, true);
  const [name, schedule] = [nameInput(), input({ required: true, value: "0 6 * * *" })];
  const zone = input({ required: true, value: "UTC" });
  const effect = number({ min: 0, max: 1, step: "any", value: 0.05, required: true });
  const fields = [
    field("Name", name, NAME_HINT),
    row(
      field("Schedule", schedule, "Cron: minute, hour, day, month, weekday."),
      field("Time zone", zone, "Such as Europe/Paris."),
    ),
    evaluation.fields,
    field("Least effect", effect, "A smaller change in a score is no regression."),
  ];
  async function commit(request) {
    const route = path`v1/monitors/${name.value}`;
    // The API would replace it without a word.
    if (await found(route)) throw new Error(`There is already a monitor named '${name.value}'.`);
    const policy = { least_effect: numberOf(effect) };
    await put(route, { schedule: textOf(schedule), timezone: textOf(zone), evaluation: request, policy });
    go(to(["monitors", name.value]));
  }
  const about = "Its first successful run becomes its baseline. An audit's also picks how many answers later runs need, within the cap on calls.";
  return [
    heading("Create a monitor", { trail: [[to(["monitors"]), "Monitors"]], about }),
    forecastFirst(fields, evaluation.request, { title: "Forecast of each run", label: "Create", commit }),
  ];
}
