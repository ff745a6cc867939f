// Choosing a dataset: one that is there already, or a file that is uploaded as soon as it is picked.

import { path, upload } from "../api.js";
import { fill, h, named } from "../dom.js";
import { count, counted, moment } from "../format.js";
import { deleteButton } from "./deleting.js";
import { action, field, input, listOf, row, select, textOf } from "./forms.js";
import { folded, note, trouble, warnings } from "./layout.js";
import { contentsOf, sourceName } from "../results/contents.js";

const titleOf = (dataset) => `${sourceName(dataset)} (${counted(dataset.rows, "row")}, ${moment(dataset.created_at)})`;

function remark({ reason, count: number, rows }) {
  const where = `${rows.join("; ")}${number > rows.length ? "; and others" : ""}`;
  return [named(reason), rows.length > 0 && ` (${count(number)}: ${where})`];
}

function readingOf(dataset) {
  const { rows, reading: { format, encoding, columns, skipped, doubts } } = dataset;
  const how = [format, encoding].filter(Boolean).join(", ");
  const taken = Object.entries(columns).map(([name, column]) => [` The ${name} is from `, h("code", column), "."]);
  return [
    note(`Read ${counted(rows, "row")} from `, named(sourceName(dataset)), how ? ` (${how}).` : ".", taken),
    contentsOf(dataset),
    warnings(skipped.map(remark), "Skipped"),
    warnings(doubts.map(remark), "Read, but worth checking"),
  ];
}

/** How to read one file. The next file starts afresh, since its columns and sheets are its own. */
function readingOptions(again) {
  const [columns, encoding, sheet] = [input(), input(), input()];
  const fields = h(
    "div.stack",
    field("Columns", columns, "Such as question=prompt, answer=reply."),
    row(field("Encoding", encoding, "Such as windows-1250."), field("Sheet", sheet, "Of a workbook.")),
    h("div.actions", again),
  );
  return {
    element: folded("Say how to read the file", fields),
    query: () => ({ column: listOf(columns), encoding: textOf(encoding), sheet: textOf(sheet) }),
  };
}

// The choices that share a list of datasets, so that a file uploaded or deleted in one is so in all.
const SHARING = new WeakMap();

/** With no `fallback`, which names what is used instead, a dataset is required. */
export function datasetChoice(label, kind, datasets, fallback) {
  const choice = select([], "", { required: !fallback });
  const picker = h("input", { type: "file" });
  const [outcome, help] = [h("div.stack", { role: "status" }), h("div")];
  let file, options, latest;

  const chosen = () => datasets.find((each) => each.id === choice.value);
  const listAll = () => SHARING.get(datasets).forEach((each) => each());

  function list() {
    const { value } = choice;
    const own = datasets.filter((each) => each.kind === kind).map((each) => h("option", { value: each.id }, titleOf(each)));
    fill(choice, h("option", { value: "" }, fallback ?? "Choose…"), own);
    choice.value = value;
    if (choice.value !== value) choose("");
  }

  function deleting({ id, filename }) {
    const refusal = h("div");
    function then() {
      datasets.splice(0, Infinity, ...datasets.filter((each) => each.id !== id));
      listAll();
      fill(help);
      fill(outcome, note("Deleted ", named(filename), "."));
      choice.focus();
    }
    const question = `Delete ${filename} for the whole team? Evaluations that used it keep their own copies.`;
    const route = path`v1/datasets/${id}`;
    return [refusal, h("div", deleteButton("Delete this file", { route, question, outcome: refusal, then, style: ".small" }))];
  }

  function choose(id, objection = "") {
    choice.value = id;
    choice.setCustomValidity(objection);
    choice.dispatchEvent(new Event("input", { bubbles: true }));
    fill(outcome, chosen() && [readingOf(chosen()), deleting(chosen())]);
  }

  async function take() {
    // Neither an earlier choice nor the fallback may be sent in the place of this file.
    choose("", "The file has not been read.");
    fill(outcome, note("Reading ", named(file.name), "…"));
    const mine = (latest = upload({ kind, filename: file.name, ...options.query() }, file));
    try {
      const dataset = await mine;
      datasets.unshift(dataset);
      listAll();
      if (mine === latest) choose(dataset.id);
    } catch (problem) {
      const without = fallback && action("Go on without it", outcome, () => choose(""), ".small");
      if (mine === latest) fill(outcome, trouble(problem), without && h("div", without));
    }
    if (mine === latest && !help.hasChildNodes()) fill(help, options.element);
  }

  SHARING.set(datasets, [...(SHARING.get(datasets) ?? []), list]);
  list();
  choice.addEventListener("change", () => {
    latest = null;
    fill(help);
    choose(choice.value);
  });
  picker.addEventListener("change", () => {
    if (!picker.files.length) return;
    [file] = picker.files;
    // So that the same file, once mended, can be picked again.
    picker.value = "";
    options = readingOptions(action("Read it again", outcome, take));
    fill(help);
    take();
  });
  const uploading = field(["Or upload a file", h("span.unseen", ` for ${label}`)], picker);
  return {
    element: h("div.stack", row(field(label, choice), uploading), outcome, help),
    value: () => choice.value || undefined,
    chosen,
  };
}
