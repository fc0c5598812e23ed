// The tasks that did not pass, each with what went wrong; and the snapshots that differ.
import { hashOf, taskHash, taskLinks } from "./address.js";
import { el, nothing } from "./dom.js";
import { cardList } from "./lists.js";
import { faultsOf, isFault, mentions, stepsOf } from "./run.js";
import { callViews, faultOf, faultViews, fileOf, stepName } from "./step.js";
import { verdictView } from "./verdict.js";
import { counted, duration, number } from "./words.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./run.js").Step} Step */
/** @typedef {import("./run.js").Task} Task */

// With more failures than this, their exchanges are folded, so that several fit the screen.
const MOST_OPEN = 3;
const MOST_CAUSES = 5;

/**
 * @param {Task} task
 * @param {Step | undefined} step
 */
export function cardHeading(task, step) {
  return el(
    "h2",
    "heading",
    el("span", `badge ${task.state}`, task.state),
    el("a", { class: "stop", href: taskHash(task) }, task.name),
    step && el("span", "muted", stepName(step)),
    task.stale && el("span", "tag", "stale"),
    el(
      "span",
      "place",
      task.rowLine && `${task.rowFile}:${task.rowLine} · `,
      duration(task.durationMs),
    ),
  );
}

/**
 * @param {Run} run
 * @param {Task} task
 * @param {boolean} isOpen
 */
function failureCard(run, task, isOpen) {
  const step = stepsOf(task).find(isFault);
  const faults = step ? faultViews(step, fileOf(run, task, step)).filter(Boolean) : [];
  return el(
    "article",
    "card",
    cardHeading(task, step),
    faults.length ? faults : el("p", "remark", faultOf(task).what),
    step && callViews(step, isOpen),
    task.victims &&
      el("p", "chips", el("span", "muted", "Skipped because of it"), taskLinks(task.victims, 6)),
  );
}

/**
 * What several of the failures have in common, as links to a filter.
 * @param {Task[]} faults
 */
function commonCauses(faults) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const task of faults.filter(({ state }) => state === "failed" || state === "errored")) {
    const { what } = faultOf(task);
    counts.set(what, (counts.get(what) ?? 0) + 1);
  }
  const common = [...counts].filter(([, count]) => count > 1).sort((a, b) => b[1] - a[1]);
  const links = common.slice(0, MOST_CAUSES).map(([what, count]) => {
    const phrases = what.split(/["\n]/).filter((phrase) => phrase.trim());
    const filter = phrases.map((phrase) => `"${phrase}"`).join(" ");
    const href = hashOf({ view: "failures", filter });
    return el("a", { href }, el("b", "", `${number(count)} ×`), el("code", "", what));
  });
  return links.length > 0 && el("section", "card causes", el("h2", "", "Most common"), links);
}

/**
 * @param {Run} run
 * @param {Task[]} tasks
 */
export function failuresView(run, tasks) {
  const faults = faultsOf(tasks);
  if (!faults.length) return [nothing("No task here failed.")];
  const isFew = faults.length <= MOST_OPEN;
  return [
    !isFew && commonCauses(faults),
    cardList(faults, (task) => failureCard(run, task, isFew)),
  ];
}

/** @param {Task} task */
export function hasSnapshot(task) {
  return mentions(task, '"kind":"snapshot"');
}

/**
 * @param {Run} run
 * @param {Task[]} tasks
 */
export function snapshotsView(run, tasks) {
  const all = tasks
    .filter(hasSnapshot)
    .flatMap((task) =>
      stepsOf(task).flatMap((step) =>
        step.verdicts
          .filter(({ kind }) => kind === "snapshot")
          .map((verdict) => ({ task, step, verdict })),
      ),
    );
  const held = all.filter(({ verdict }) => verdict.outcome === "passed");
  const failed = all.filter(({ verdict }) => verdict.outcome !== "passed");
  return [
    el(
      "p",
      "legend",
      el(
        "span",
        "total",
        `${number(failed.length)} of ${counted(all.length, "snapshot")} did not pass`,
      ),
      el("span", "failed", "in the file"),
      el("span", "passed", "in this run"),
    ),
    cardList([...failed, ...held], ({ task, step, verdict }) =>
      el("article", "card", cardHeading(task, step), verdictView(verdict, fileOf(run, task, step))),
    ),
  ];
}
