// The REST API. The token lives in this tab's storage, and leaves it only in a header.

export const ROOT = new URL("..", import.meta.url);
const KEY = "worldview-token";

export const token = {
  get: () => sessionStorage.getItem(KEY),
  keep: (secret) => sessionStorage.setItem(KEY, secret),
  forget: () => sessionStorage.removeItem(KEY),
};

/** What the API said was wrong. The status is 0 if it could not be reached. */
export class Problem extends Error {
  constructor(status, detail, mistakes) {
    super(detail);
    this.status = status;
    this.mistakes = mistakes;
  }
}

/** path`v1/monitors/${name}`: a value stays one segment, whatever a link put in it. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export function search(query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((each) => [name, each]));
  const given = pairs.filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function send(method, route, { query, json, body, headers = {} } = {}) {
  const secret = token.get();
  if (secret) headers.Authorization = `Bearer ${secret}`;
  if (json) headers["Content-Type"] = "application/json";
  let response;
  try {
    const options = { method, headers, body: json ? JSON.stringify(json) : body, cache: "no-store" };
    response = await fetch(new URL(route + search(query), ROOT), options);
  } catch {
    throw new Problem(0, "The gateway cannot be reached.");
  }
  if (response.ok) return response;
  const said = await response.json().catch(() => ({}));
  const problem = new Problem(response.status, said.detail ?? `The gateway answered ${response.status}.`, said.errors);
  if (response.status === 401 && secret === token.get()) {
    dispatchEvent(new CustomEvent("unauthorized", { detail: problem }));
  }
  throw problem;
}

const read = async (...request) => (await send(...request)).json();

export const get = (route, query) => read("GET", route, { query });
export const post = (route, json, headers) => read("POST", route, { json, headers });
export const put = (route, json) => read("PUT", route, { json });
export const patch = (route, json) => read("PATCH", route, { json });
export const remove = (route) => send("DELETE", route);
export const upload = (query, file) => read("POST", "v1/datasets", { query, body: file });
export const file = async (route, query) => (await send("GET", route, { query })).blob();

/** Every item of a list that a form offers a choice from. */
export async function every(route) {
  const items = [];
  let cursor;
  do {
    const page = await get(route, { cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** Null for what does not exist. */
export const found = (route) =>
  get(route).catch((problem) => (problem.status === 404 ? null : Promise.reject(problem)));

/** A link cannot carry the token, so a file is fetched first and saved from memory. */
export function save(blob, filename) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
