// The dashboard: signing in, the top bar, and keeping up with the store.
import { button, empty, html, svg } from "components/elements.js";
import { PANELS, panel } from "./panels.js";

const POLL_MS = 3000;
const PATIENCE_MS = 30_000;

const main = html("main");
const switcher = html("select", { "aria-label": "Project", hidden: "" });
const state = html("p.state", { role: "status" });
const person = html("span.note");
const signOut = button("Sign out", () => useToken(""));
let version, timer, lastHeard;
let round = 0;

function setState(text, tone) {
  if (state.textContent !== text) state.textContent = text;
  state.className = `state ${tone}`;
  main.classList.toggle("stale", tone === "bad");
}

/** Puts something else in the place of the panels. */
function showInstead(...content) {
  version = undefined;
  switcher.hidden = signOut.hidden = true;
  person.textContent = "";
  setState("", "quiet");
  main.className = "alone";
  main.replaceChildren(...content);
}

function askForToken(refused) {
  const field = html("input", { type: "password", required: "", autocomplete: "off", "aria-label": "Token" });
  const form = html(
    "form.panel",
    html("h2", "Sign in"),
    html("p", "Paste your token. On your own machine, ", html("code", "workcrib dashboard"), " signs you in."),
    field,
    refused && html("p.refusal", { role: "alert" }, "That token is not valid, or was revoked."),
    html("button", "Sign in"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    useToken(field.value.trim());
  });
  sessionStorage.removeItem("token");
  showInstead(form);
  field.focus();
}

function showSnapshot(snapshot) {
  const { project, projects, caller } = snapshot;
  document.title = project ? `${project} · Workcrib` : "Workcrib";
  if (JSON.stringify([...switcher].map((option) => option.value)) !== JSON.stringify(projects)) {
    switcher.replaceChildren(...projects.map((name) => new Option(name, name)));
  }
  switcher.value = project;
  switcher.hidden = !projects.length;
  person.textContent = caller ? `${caller.user} · ${caller.role}` : "";
  signOut.hidden = !sessionStorage.getItem("token");

  const fresh = Object.keys(PANELS).map((id) => panel(id, snapshot));
  if (main.className === "alone") main.replaceChildren(...fresh);
  main.className = "";
  for (const each of fresh) {
    // A panel that has not changed keeps its scroll position and selection.
    const shown = document.getElementById(each.id);
    if (!shown.isEqualNode(each)) shown.replaceWith(each);
  }
}

function chooseProject(name) {
  history.replaceState(null, "", name ? `?${new URLSearchParams({ project: name })}` : location.pathname);
  poll();
}

async function poll() {
  clearTimeout(timer);
  const ours = ++round;
  const token = sessionStorage.getItem("token");
  if (/[^ -~]/.test(token)) return askForToken(true); // no header can carry it
  const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...(version && { "If-None-Match": version }) };
  try {
    const response = await fetch(`dashboard.json${location.search}`, { headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    const body = response.ok || response.status === 404 ? await response.json() : null;
    if (ours !== round) return;
    if (response.status === 401) return askForToken(Boolean(token));
    if (response.status === 404) {
      return showInstead(html("div.panel", empty(body.error), button("Show the default project", () => chooseProject())));
    }
    if (response.ok) {
      showSnapshot(body);
      version = response.headers.get("ETag");
    } else if (response.status !== 304) throw new Error(`The server answered ${response.status}`);
    lastHeard = new Date();
    setState("Live", "good");
  } catch (error) {
    if (ours !== round) return;
    console.warn(error);
    setState(`No connection${lastHeard ? ` since ${lastHeard.toLocaleTimeString()}` : ""}. Retrying…`, "bad");
  }
  if (!document.hidden) timer = setTimeout(poll, POLL_MS);
}

function useToken(token) {
  sessionStorage.setItem("token", token);
  poll();
}

/** A browser sends no fragment to any server. It also leaves the address bar at once. */
function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname + location.search);
  useToken(token ?? sessionStorage.getItem("token") ?? "");
}

function themeSwitcher() {
  const themes = { system: "Auto", light: "Light", dark: "Dark" };
  const options = Object.entries(themes).map(([value, name]) => new Option(name, value));
  const select = html("select", { "aria-label": "Theme" }, options);
  select.value = document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
  select.addEventListener("change", () => {
    document.documentElement.dataset.theme = select.value;
    localStorage.setItem("theme", select.value);
  });
  return select;
}

const logo = svg(
  "svg",
  { viewBox: "0 0 24 24", "aria-hidden": true },
  svg("rect", { width: 24, height: 24, rx: 6 }),
  svg("path", { d: "M7 7v10M12 7v5M17 7v8" }),
);
document.body.append(html("header.top", html("h1", logo, "Workcrib"), switcher, state, person, themeSwitcher(), signOut), main);
showInstead(empty("Loading…"));

switcher.addEventListener("change", () => chooseProject(switcher.value));
addEventListener("hashchange", takeTokenFromAddress);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !main.querySelector("form")) poll();
});
takeTokenFromAddress();
