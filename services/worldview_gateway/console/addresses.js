// Where the console is. All that decides what a page shows is in the fragment, so a link can be shared.

import { search } from "./api.js";

/** to(["evaluations", id], {arm: 1}) */
export const to = (segments, query) => `#/${segments.map(encodeURIComponent).join("/")}${search(query)}`;

/** The report has a page of its own, since it needs another policy for its styles. */
export const reportOf = (id, query) => `console/report.html${to([id], query)}`;

export function here() {
  const [, route, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  // No page has a segment that needs escaping, so none is unescaped.
  return { segments: route.split("/").filter(Boolean), query: Object.fromEntries(new URLSearchParams(query)) };
}

/** This page with other parameters, from the start of its list unless they hold a cursor. */
export const varied = (changes) => to(here().segments, { ...here().query, cursor: null, ...changes });

export const reload = () => dispatchEvent(new Event("hashchange"));

export function go(address) {
  if (address === location.hash) reload();
  else location.hash = address;
}
