// Registering a chatbot or a judge model, and changing one.

import { go, to } from "../addresses.js";
import { found, get, path, post, put } from "../api.js";
import { fill, h, named } from "../dom.js";
import { field, form, input, NAME_HINT, nameInput, number, numberOf, row, select, textOf } from "../parts/forms.js";
import { card, heading, linkButton, notice } from "../parts/layout.js";

const PROTOCOLS = [
  ["openai", "OpenAI's chat completions"],
  ["responses", "OpenAI's Responses"],
  ["anthropic", "Anthropic's Messages"],
  ["http", "Any HTTP chatbot"],
];
// The console's section for each sort of job.
const SECTIONS = { evaluations: "evaluations", "question-jobs": "questions" };
const TARGETS = [to(["targets"]), "Targets"];

const routeOf = (name) => path`v1/endpoints/${name}`;
/** The attributes of the control for one field of a target, which starts with what the target has. */
const holding = (now, name, more) => ({ name, value: now[name], ...more });

function modelApi(now) {
  const url = input(holding(now, "base_url", { type: "url", required: true }));
  const model = input(holding(now, "model", { required: true }));
  return {
    fields: [field("Base URL", url, "Such as https://llm.example.com/v1"), field("Model", model)],
    spec: () => ({ base_url: textOf(url), model: textOf(model) }),
  };
}

function parsed(control) {
  try {
    return JSON.parse(control.value);
  } catch (error) {
    throw new Error(`${control.labels[0].textContent}: that is not JSON. ${error.message}`);
  }
}

function http(now) {
  const json = (name, blank) =>
    h("textarea.code", { name, rows: 3, required: Boolean(blank), spellcheck: "false" }, now[name] ? JSON.stringify(now[name]) : blank);
  const url = input(holding(now, "url", { type: "url", required: true }));
  const answer = input(holding(now, "answer_path", { required: true }));
  const [body, headers, session] = [json("body", '{"message": "{{prompt}}"}'), json("headers", "{}"), json("session")];
  return {
    fields: [
      field("URL", url),
      field("Body", body, "JSON. {{prompt}} stands for the question, {{system}} for any system prompt, {{messages}} for all."),
      field("Headers", headers, "JSON. {{credential}} stands for the credential's secret."),
      field("Path to the answer", answer, "JSONPath, such as $.reply.text"),
      field("Session", session, 'If it remembers: JSON such as {"id_path": "$.chat_id"}. {{session}} stands for the id.'),
    ],
    spec: () => ({
      url: textOf(url),
      body: parsed(body),
      headers: parsed(headers),
      answer_path: textOf(answer),
      session: textOf(session) && parsed(session),
    }),
  };
}

function limits(now) {
  const amount = (name, min) => number(holding(now, name, { min, step: "any" }));
  const credential = input(holding(now, "credential"));
  const numbers = [number(holding(now, "max_concurrency")), amount("requests_per_minute", 0.1), amount("timeout_seconds", 0)];
  const prices = [amount("input_price", 0), amount("output_price", 0)];
  return {
    fields: [
      field("Credential", credential, "A name, never the secret: my-key is the server's WORLDVIEW_CREDENTIAL_MY_KEY."),
      row(field("Calls at once", numbers[0]), field("Requests a minute", numbers[1], "Blank for no limit.")),
      field("Seconds for a reply", numbers[2], "A call that takes longer is tried again."),
      row(
        field("Input price", prices[0], "Of a million tokens, in any currency."),
        field("Output price", prices[1], "Give both for a forecast of the cost."),
      ),
    ],
    spec: () => ({
      credential: textOf(credential),
      ...Object.fromEntries([...numbers, ...prices].map((each) => [each.name, numberOf(each)])),
    }),
  };
}

/** What the form has no field for, such as a temperature, is kept as far as the protocol takes it. */
function specFields({ name: _, ...now }) {
  const [model, template, shared] = [modelApi(now), http(now), limits(now)];
  const own = h("div.stack");
  const chosen = () => (protocol.value === "http" ? template : model);
  const protocol = select(PROTOCOLS, now.type, { onchange: () => fill(own, chosen().fields) });
  fill(own, chosen().fields);
  const { oauth, tokens_per_minute } = now;
  const kept = () => ((protocol.value === "http") === (now.type === "http") ? now : { oauth, tokens_per_minute });
  return {
    fields: [field("Protocol", protocol), own, shared.fields],
    spec: () => ({ ...kept(), type: protocol.value, ...chosen().spec(), ...shared.spec() }),
  };
}

export function registrationPage() {
  const [name, { fields, spec }] = [nameInput(), specFields({ max_concurrency: 8, timeout_seconds: 120 })];
  async function register() {
    const wanted = spec();
    // The API would replace it without a word.
    if (await found(routeOf(name.value))) throw new Error(`There is already a target named '${name.value}'. Edit that one, or choose another name.`);
    await put(routeOf(name.value), wanted);
    go(to(["targets", name.value]));
  }
  return [
    heading("Register a target", { trail: [TARGETS], about: "Nothing is sent to it yet." }),
    h("div.narrow", card(null, form([field("Name", name, NAME_HINT), fields], "Register", register))),
  ];
}

/** `query.job`, such as "evaluations/ID", is a job that stopped on this target, and that saving resumes. */
export async function targetEditPage({ query }, name) {
  const [list, id] = (query.job ?? "").split("/");
  const job = Object.hasOwn(SECTIONS, list) && (await found(path`v1/${list}/${id}`));
  const stopped = job?.status === "failed";
  const [now, { owner }] = await Promise.all([get(routeOf(name)), get(`${routeOf(name)}/owner`)]);
  const { fields, spec } = specFields(now);
  const back = stopped ? to([SECTIONS[list], id]) : to(["targets", name]);
  async function save() {
    await put(routeOf(name), spec());
    if (stopped) await post(path`v1/${list}/${id}/resume`, {});
    go(back);
  }
  const about = "What is running goes on as it began. Its next jobs, and any that is resumed, take the change.";
  return [
    heading(`Edit ${name}`, { trail: [TARGETS, [to(["targets", name]), name]], about }),
    h(
      "div.stack.narrow",
      stopped && h("p.notice", h("b", "Why the job stopped. "), job.error),
      owner && notice("It is managed by ", named(owner), ", which may undo a change that is made here."),
      card(null, form(fields, stopped ? "Save and resume" : "Save", save, linkButton(back, "Cancel"))),
    ),
  ];
}
