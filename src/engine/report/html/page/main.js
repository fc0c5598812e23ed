// Shows what the address asks for, and answers keys.
import { currentAddress, hashOf, taskHash } from "./address.js";
import { coverageView } from "./coverage.js";
import { byId, el, nothing, visible } from "./dom.js";
import { failuresView, hasSnapshot, snapshotsView } from "./failures.js";
import { filterTasks } from "./filter.js";
import { graphView } from "./graph.js";
import { hasRepeat, latencyView } from "./latency.js";
import { faultsOf, readRun } from "./run.js";
import { headline, planNames, summaryView } from "./summary.js";
import { taskPage, tasksView } from "./tasks.js";
import { waterfallView } from "./waterfall.js";
import { counted, number } from "./words.js";

/** @typedef {import("./run.js").Task} Task */
/**
 * @typedef {object} View
 * @property {string} name
 * @property {(run: import("./run.js").Run, tasks: Task[], filter: string) => import("./dom.js").Child[]} make
 * @property {boolean} [isEmpty]
 * @property {number} [count]
 */

const run = readRun();
const faults = faultsOf(run.tasks);
/** @type {View[]} */
const allViews = [
  { name: "failures", make: failuresView, isEmpty: !faults.length, count: faults.length },
  { name: "tasks", make: tasksView, count: run.tasks.length },
  { name: "graph", make: graphView },
  { name: "waterfall", make: waterfallView },
  { name: "latency", make: latencyView, isEmpty: !run.tasks.some(hasRepeat) },
  { name: "coverage", make: coverageView, isEmpty: !run.coverage },
  { name: "snapshots", make: snapshotsView, isEmpty: !run.tasks.some(hasSnapshot) },
];
const views = allViews.filter((view) => !view.isEmpty);
const filterBox = /** @type {HTMLInputElement} */ (byId("filter"));
const help = /** @type {HTMLDialogElement} */ (byId("help"));
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

// The view stays behind a task's page, so that leaving the page returns to the same place.
let shown = { view: views[0], filter: "", isMade: false };
/** @type {{scroll: number, focus: Element | null} | null} */
let placeInView = null;

function showTabs() {
  const isOnTask = byId("view").hidden;
  const tabs = views.map((view) => {
    const href = hashOf({ view: view.name, filter: shown.filter });
    const current = view === shown.view && !isOnTask ? "page" : undefined;
    const count = view.count !== undefined && el("span", "tag", number(view.count));
    return el("a", { href, "aria-current": current }, view.name, count);
  });
  const hadFocus = byId("tabs").contains(document.activeElement);
  const current = tabs[views.indexOf(shown.view)];
  byId("tabs").replaceChildren(...tabs);
  byId("tabs").scrollTo(current.offsetLeft - byId("tabs").clientWidth / 2, 0);
  if (hadFocus) current.focus({ preventScroll: true });
}

/**
 * @param {View} view
 * @param {string} filter
 */
function showView(view, filter) {
  const place = placeInView;
  placeInView = null;
  byId("task").replaceChildren();
  if (shown.isMade && view === shown.view && filter === shown.filter) {
    if (place) scrollTo(0, place.scroll);
    if (place?.focus instanceof HTMLElement) place.focus.focus({ preventScroll: true });
    return;
  }
  shown = { view, filter, isMade: true };
  filterBox.value = filter;
  const tasks = filterTasks(run.tasks, filter);
  const matches = `${number(tasks.length)} of ${counted(run.tasks.length, "task")} match.`;
  byId("matches").textContent = filter.trim() && view.name !== "coverage" ? matches : "";
  byId("view").replaceChildren(el("div", "cards", view.make(run, tasks, filter)));
  scrollTo(0, Math.min(scrollY, byId("summary").getBoundingClientRect().bottom + scrollY));
}

/** @param {string} name */
function showTask(name) {
  const task = run.nodes.find((task) => task.name === name);
  const back = hashOf({ view: shown.view.name, filter: shown.filter });
  byId("task").replaceChildren(
    el(
      "div",
      "cards",
      el("a", { class: "back", href: back }, `← Back to ${shown.view.name}`),
      task ? taskPage(run, task) : nothing(`This run has no task named ${name}.`),
    ),
  );
  scrollTo(0, 0);
  byId("task").querySelector("h2")?.focus({ preventScroll: true });
}

function followAddress() {
  const { view, filter = "", task } = currentAddress();
  if (task) placeInView ??= { scroll: scrollY, focus: document.activeElement };
  byId("view").hidden = byId("matches").hidden = !!task;
  byId("task").hidden = !task;
  if (task) showTask(task);
  else showView(views.find(({ name }) => name === view) ?? views[0], filter);
  showTabs();
  document.title = visible([task, headline(run), planNames(run)].filter(Boolean).join(" · "));
}

/** @param {string} filter */
function setFilter(filter) {
  location.replace(hashOf({ view: shown.view.name, filter }));
}

/** @param {1 | -1} way */
function moveFocus(way) {
  const holder = byId(byId("view").hidden ? "task" : "view");
  const stops = [...holder.querySelectorAll(".stop")];
  const at = document.activeElement ? stops.indexOf(document.activeElement) : -1;
  const top = filterBox.getBoundingClientRect().bottom;
  const next =
    at < 0 ? stops.find((stop) => stop.getBoundingClientRect().top >= top) : stops[at + way];
  if (!(next instanceof HTMLElement)) return;
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {1 | -1} way */
function goToFailure(way) {
  const { task } = currentAddress();
  const at = faults.findIndex(({ name }) => name === task);
  const next = faults.at((at < 0 && way < 0 ? -1 : at + way) % faults.length);
  if (next) location.hash = taskHash(next);
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").textContent = isDark ? "Light" : "Dark";
}

function switchTheme() {
  setTheme(document.documentElement.dataset.theme !== "dark");
}

/** @param {View} view */
function goToView({ name }) {
  location.hash = hashOf({ view: name, filter: shown.filter });
}

/** @type {Map<string, () => void>} */
const keys = new Map([
  ["j", () => moveFocus(1)],
  ["k", () => moveFocus(-1)],
  ["]", () => goToFailure(1)],
  ["[", () => goToFailure(-1)],
  ["/", () => filterBox.select()],
  ["t", switchTheme],
  ["?", () => help.showModal()],
  ["Escape", () => (byId("view").hidden ? goToView(shown.view) : setFilter(""))],
]);
views.forEach((view, index) => {
  keys.set(String(index + 1), () => goToView(view));
});

/** @param {KeyboardEvent} event */
function answerKey(event) {
  // Some keyboards type "[" with AltGr, which also counts as Ctrl and Alt.
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (help.open || isShortcut || event.isComposing) return;
  const isTyping = event.target === filterBox;
  if (isTyping && event.key !== "Escape" && event.key !== "Enter") return;
  const action = isTyping && event.key === "Enter" ? keys.get("j") : keys.get(event.key);
  if (!action || (event.altKey && /\w/.test(event.key))) return;
  event.preventDefault();
  if (isTyping) filterBox.blur();
  action();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
addEventListener("keydown", answerKey);
filterBox.addEventListener("input", () => setFilter(filterBox.value));
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
byId("theme").addEventListener("click", switchTheme);
byId("show-help").addEventListener("click", () => help.showModal());
byId("close-help").addEventListener("click", () => help.close());
setTheme(prefersDark.matches);
byId("plans").append(visible(planNames(run)));
byId("summary").append(...summaryView(run));
byId("waiting").remove();
byId("report").hidden = false;
followAddress();
