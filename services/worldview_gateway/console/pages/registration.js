// Registering a chatbot, or a judge model.

import { go, to } from "../addresses.js";
import { found, path, put } from "../api.js";
import { fill, h } from "../dom.js";
import { field, form, input, NAME_HINT, nameInput, number, numberOf, row, select, textOf } from "../parts/forms.js";
import { card, heading } from "../parts/layout.js";

const PROTOCOLS = [
  ["openai", "OpenAI's chat completions"],
  ["responses", "OpenAI's Responses"],
  ["anthropic", "Anthropic's Messages"],
  ["http", "Any HTTP chatbot"],
];

function modelApi() {
  const [url, model] = [input({ type: "url", required: true }), input({ required: true })];
  return {
    fields: [field("Base URL", url, "Such as https://llm.example.com/v1"), field("Model", model)],
    spec: () => ({ base_url: textOf(url), model: textOf(model) }),
  };
}

function parsed(label, control) {
  try {
    return JSON.parse(control.value);
  } catch (error) {
    throw new Error(`${label}: that is not JSON. ${error.message}`);
  }
}

function http() {
  const json = (text) => h("textarea.code", { rows: 3, required: true, spellcheck: "false" }, text);
  const [url, answer] = [input({ type: "url", required: true }), input({ required: true })];
  const [body, headers] = [json('{"message": "{{prompt}}"}'), json("{}")];
  const session = h("textarea.code", { rows: 2, spellcheck: "false" });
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
      body: parsed("Body", body),
      headers: parsed("Headers", headers),
      answer_path: textOf(answer),
      session: textOf(session) && parsed("Session", session),
    }),
  };
}

export function registrationPage() {
  const [model, template] = [modelApi(), http()];
  const own = h("div.stack", model.fields);
  const chosen = () => (protocol.value === "http" ? template : model);
  const protocol = select(PROTOCOLS, null, { onchange: () => fill(own, chosen().fields) });
  const [name, credential] = [nameInput(), input()];
  const [atOnce, rate] = [number({ value: 8 }), number({ min: 0.1, step: "any" })];
  const fields = [
    field("Name", name, NAME_HINT),
    field("Protocol", protocol),
    own,
    field("Credential", credential, "A name, never the secret: my-key is the server's WORLDVIEW_CREDENTIAL_MY_KEY."),
    row(field("Calls at once", atOnce), field("Requests a minute", rate, "Blank for no limit.")),
  ];
  async function register() {
    const route = path`v1/endpoints/${name.value}`;
    const limits = { max_concurrency: numberOf(atOnce), requests_per_minute: numberOf(rate) };
    const spec = { type: protocol.value, ...chosen().spec(), credential: textOf(credential), ...limits };
    // The API would replace it without a word.
    if (await found(route)) throw new Error(`There is already a target named '${name.value}'.`);
    await put(route, spec);
    go(to(["targets", name.value]));
  }
  return [
    heading("Register a target", { trail: [[to(["targets"]), "Targets"]], about: "Nothing is sent to it yet." }),
    h("div.narrow", card(null, form(fields, "Register", register))),
  ];
}
