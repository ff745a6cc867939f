// The shell: it finds the page for the address, and shows it to whoever may see it.

import { here, reload, to } from "./addresses.js";
import { token } from "./api.js";
import { fill, h, named } from "./dom.js";
import { words } from "./format.js";
import { answersPage } from "./pages/answers.js";
import { comparisonPage } from "./pages/comparison.js";
import { evaluationPage } from "./pages/evaluation.js";
import { evaluationsPage } from "./pages/evaluations.js";
import { monitorEditPage, monitorFormPage, monitorSubjectPage } from "./pages/monitor-form.js";
import { monitorPage } from "./pages/monitor.js";
import { monitorsPage } from "./pages/monitors.js";
import { pairsPage } from "./pages/pairs.js";
import { questionJobsPage, writingPage } from "./pages/question-jobs.js";
import { registrationPage, targetEditPage } from "./pages/registration.js";
import { reviewPage } from "./pages/review.js";
import { signInPage } from "./pages/sign-in.js";
import { startPage } from "./pages/start.js";
import { strategiesPage, strategyFormPage } from "./pages/strategies.js";
import { targetPage } from "./pages/target.js";
import { targetsPage } from "./pages/targets.js";
import { conversationsPage, streamPage, streamsPage } from "./pages/traffic.js";
import { runPage } from "./pages/verdict.js";
import { empty, heading, link, loading, trouble } from "./parts/layout.js";
import { caller, identify, may, signOut } from "./session.js";

const SECTIONS = ["targets", "evaluations", "monitors", "traffic", "questions"];
// The address, its page, its section and the scope that it needs. Each * is an argument of the page.
const PAGES = [
  ["", targetsPage, "targets"],
  ["targets", targetsPage, "targets"],
  ["targets/*", targetPage, "targets"],
  ["targets/*/edit", targetEditPage, "targets", "admin"],
  ["new/target", registrationPage, "targets", "admin"],
  ["evaluations", evaluationsPage, "evaluations"],
  ["evaluations/*", evaluationPage, "evaluations"],
  ["evaluations/*/answers", answersPage, "evaluations"],
  ["evaluations/*/pairs", pairsPage, "evaluations"],
  ["strategies", strategiesPage, "evaluations"],
  ["strategies/*", strategyFormPage, "evaluations", "write"],
  ["new/strategy", strategyFormPage, "evaluations", "write"],
  ["new/evaluation", startPage, "evaluations", "write"],
  ["compare", comparisonPage, "evaluations"],
  ["monitors", monitorsPage, "monitors"],
  ["monitors/*", monitorPage, "monitors"],
  ["monitors/*/edit", monitorEditPage, "monitors", "write"],
  ["monitors/*/evaluation", monitorSubjectPage, "monitors", "write"],
  ["monitors/*/runs/*", runPage, "monitors"],
  ["new/monitor", monitorFormPage, "monitors", "write"],
  ["traffic", streamsPage, "traffic"],
  ["traffic/*", streamPage, "traffic"],
  ["traffic/*/answers", conversationsPage, "traffic"],
  ["questions", questionJobsPage, "questions"],
  ["questions/*", reviewPage, "questions"],
  ["new/questions", writingPage, "questions", "write"],
];

const main = document.getElementById("page");
let visit = new AbortController();
let shown = null;
// Whether the page holds something that was typed, and whether it is the one that asks for a token.
let typed = false;
let asking = false;

function matched(route) {
  for (const [pattern, page, section, scope = "read"] of PAGES) {
    const found = route.match(`^${pattern.replaceAll("*", "([\\w-]+)")}$`);
    if (found) return { page, section, scope, values: found.slice(1) };
  }
  return { page: missingPage, scope: "read", values: [] };
}

const missingPage = () => [
  heading("No such page"),
  empty("The console has no page at this address.", link(to([]), "Go to the targets")),
];

function showMasthead(section) {
  const tabs = SECTIONS.map((name) =>
    h("a", { href: to([name]), "aria-current": name === section && "page" }, words(name)),
  );
  fill(document.getElementById("sections"), may("read") && tabs);
  fill(document.getElementById("caller"), caller && who());
}

function who() {
  if (caller.via === "loopback") return h("span", "Local access, no token");
  const scopes = h("span.scopes", ` · ${caller.scopes.join(", ")}`);
  const leave = () => {
    signOut();
    reload();
  };
  return [
    h("span", h("strong", named(caller.name)), ` · ${caller.team ?? "no team"}`, scopes),
    h("button.small", { type: "button", onclick: leave }, "Sign out"),
  ];
}

function begin() {
  visit.abort();
  visit = new AbortController();
  typed = asking = false;
  return visit.signal;
}

function present(content) {
  const first = shown === null;
  const route = here().segments.join("/");
  // A filter keeps the keyboard's place and the scroll. Anything else starts from the top.
  const control = route === shown && main.contains(document.activeElement) && document.activeElement.dataset.place;
  shown = route;
  fill(main, content);
  main.removeAttribute("aria-busy");
  const title = main.querySelector("h1");
  document.title = `${title.textContent} · WorldView Audit`;
  const kept = control && [...main.querySelectorAll("[data-place]")].find((each) => each.dataset.place === control);
  if (kept) return kept.focus({ preventScroll: true });
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? (first ? null : title))?.focus({ preventScroll: true });
}

async function show() {
  const signal = begin();
  const { segments, query } = here();
  const { page, section, scope, values } = matched(segments.join("/"));
  main.setAttribute("aria-busy", "true");
  if (segments.join("/") !== shown || !caller) fill(main, loading());
  let content;
  try {
    showMasthead(section);
    if (!caller) await identify();
    if (signal.aborted) return;
    showMasthead(section);
    content = may(scope)
      ? await page({ query, signal }, ...values)
      : [heading("Not allowed"), empty(`This page needs a token with the ${scope} scope.`)];
  } catch (problem) {
    const again = h("button", { type: "button", onclick: reload }, "Try again");
    content = [heading(problem.status === 404 ? "Not found" : "This page could not be shown"), trouble(problem), again];
  }
  if (!signal.aborted) present(content);
}

/** Gives a function that brings the page back as it is now, for anyone of the same team who may see it. */
function setAside() {
  const [content, focused, { team }] = [[...main.childNodes], document.activeElement, caller];
  const { section, scope } = matched(shown);
  return () => {
    if (caller.team !== team || !may(scope)) return show();
    asking = false;
    showMasthead(section);
    present(content);
    // What failed for want of a token can now be tried again.
    for (const each of main.querySelectorAll("[role=alert]")) each.remove();
    focused.focus();
  };
}

addEventListener("unauthorized", ({ detail: problem }) => {
  if (asking) return;
  const refusal = token.get() && problem;
  const bringBack = typed && caller && setAside();
  if (!bringBack) begin();
  asking = true;
  signOut();
  showMasthead();
  present(signInPage({ refusal, kept: Boolean(bringBack), then: bringBack || show }));
});
main.addEventListener("input", () => (typed = true));
addEventListener("hashchange", show);
document.getElementById("skip").addEventListener("click", () => main.focus());
show();
