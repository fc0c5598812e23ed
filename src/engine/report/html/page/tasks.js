// The list of tasks, and the page of one.
import { taskHash, taskLinks } from "./address.js";
import { el, marked, nothing } from "./dom.js";
import { latencyViews } from "./latency.js";
import { cardList, rowList } from "./lists.js";
import { isFault, stepsOf } from "./run.js";
import { callViews, faultOf, faultViews, fileOf, reasonOf, stepName } from "./step.js";
import { lineView, verdictView } from "./verdict.js";
import { callTimesView } from "./waterfall.js";
import { counted, duration, glyph } from "./words.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./run.js").Step} Step */
/** @typedef {import("./run.js").Task} Task */

const STEPS_IN_SIGHT = 4;

/**
 * Why it did not pass, or else what it sent.
 * @param {Run} run
 * @param {Task} task
 */
function noteOf(run, task) {
  if (task.state === "skipped") return reasonOf(run, task) ?? "";
  if (isFault(task)) {
    const { what, read } = faultOf(task);
    return read ? `${what}  ·  ${read}` : what;
  }
  const call = stepsOf(task).find((step) => step.shown.length)?.shown[0];
  const more = task.requests > 1 ? `  ·  ${counted(task.requests, "request")}` : "";
  return call ? `${call.verb} ${call.target.replace(/^https?:\/\/[^/]*(?=\/)/, "")}${more}` : "";
}

/**
 * @param {Run} run
 * @param {Task[]} tasks
 */
export function tasksView(run, tasks) {
  if (!tasks.length) return [nothing("There is no task here.")];
  const rows = rowList(tasks, (task) =>
    el(
      "a",
      { class: `row stop${isFault(task) ? ` fault ${task.state}` : ""}`, href: taskHash(task) },
      glyph(task.state),
      el("span", { class: "name", title: task.name }, task.name),
      el("code", "note", task.stale && el("span", "tag", "stale"), marked(noteOf(run, task))),
      el("span", "time", duration(task.durationMs)),
    ),
  );
  return [el("div", "table", rows)];
}

/**
 * @param {Step} step
 * @param {string} file
 * @param {boolean} isOpen its exchange
 */
function stepCard(step, file, isOpen) {
  return el(
    "section",
    "card",
    el(
      "h3",
      { class: "heading stop", tabindex: -1 },
      glyph(step.state),
      stepName(step),
      !step.callsFlow && step.title && el("code", "muted", marked(step.title)),
      el("span", "place", `${file}:${step.line}`),
    ),
    step.state === "skipped"
      ? step.error && el("p", "remark", marked(step.error))
      : faultViews(step, file),
    callViews(step, isOpen),
    !step.figures && step.times.length > 1 && callTimesView(step),
    latencyViews(step),
    step.verdicts
      .filter(({ outcome }) => outcome === "passed")
      .map((verdict) => verdictView(verdict, file)),
    step.results && el("div", "results", el("span", "tag", "results"), step.results.map(lineView)),
  );
}

/**
 * In a long task, the step at fault also comes first, since it would be far out of sight.
 * @param {Run} run
 * @param {Task} task
 */
function stepCards(run, task) {
  const steps = stepsOf(task);
  /** @param {Step} step */
  const card = (step) =>
    stepCard(step, fileOf(run, task, step), isFault(step) || steps.length === 1);
  const fault = steps.find(isFault);
  const isFar = fault && steps.indexOf(fault) >= STEPS_IN_SIGHT;
  return [...(isFar ? [card(fault), el("h3", "heading", "All steps")] : []), cardList(steps, card)];
}

/**
 * @param {Run} run
 * @param {Task} task
 */
function factsView(run, task) {
  const needs = task.join ? [] : task.needs.map((need) => run.nodes[need.task]);
  const { cause, readyMs, claimedMs, startMs } = task;
  const forHold = Number(claimedMs ?? readyMs) - Number(readyMs);
  const forSlot = Number(startMs ?? claimedMs) - Number(claimedMs);
  const waits = [
    forHold > 0 && `${duration(forHold)} for a hold`,
    forSlot > 0 && `${duration(forSlot)} for a job slot`,
  ];
  /** @param {string[]} words */
  const tagged = (words) => words.map((word) => el("span", "tag", word));
  /** @type {[string, import("./dom.js").Child[]][]} */
  const facts = [
    ["Reason", [!task.join && reasonOf(run, task)]],
    ["Root cause", cause && cause !== task ? taskLinks([cause]) : []],
    ["Stale", [task.stale && "The plan has changed this task since it ran."]],
    ["Written at", [`${run.files[task.file]}:${task.line}`]],
    ["Row", [task.rowLine && `${task.rowFile}:${task.rowLine}`]],
    ["Run", [task.run > 1 && `number ${task.run} of this task`]],
    ["Waited", [waits.filter(Boolean).join(", ")]],
    ["Tags", tagged(task.tags)],
    ["Holds", tagged(task.holds)],
    ["Needs", taskLinks(needs)],
    [
      "Reads",
      tagged(
        task.needs.flatMap(({ task, results }) =>
          results ? `${results} of ${run.nodes[task].name}` : [],
        ),
      ),
    ],
    ["Needed by", taskLinks(task.feeds ?? [])],
  ];
  return el(
    "dl",
    "facts",
    facts
      .filter(([, values]) => values.some(Boolean))
      .flatMap(([name, values]) => [el("dt", "", name), el("dd", "chips", values)]),
  );
}

/**
 * @param {Run} run
 * @param {Task} task
 */
export function taskPage(run, task) {
  const steps = stepsOf(task);
  const unrun = task.stepCount - steps.filter((step) => step.number).length;
  const rootFault = task.cause && stepsOf(task.cause).find(isFault);
  const measures = [counted(task.requests, "request"), duration(task.durationMs)];
  return [
    el(
      "section",
      "card",
      el(
        "h2",
        { class: "heading title", tabindex: -1 },
        el("span", `badge ${task.state}`, task.state),
        el("a", { href: taskHash(task), title: "The link to this task" }, task.name),
        !task.join &&
          task.startMs !== null &&
          el("span", "place", measures.filter(Boolean).join(" · ")),
      ),
      factsView(run, task),
      task.cause && rootFault && faultViews(rootFault, fileOf(run, task.cause, rootFault)),
    ),
    ...(task.join
      ? tasksView(
          run,
          task.needs.map((need) => run.nodes[need.task]),
        )
      : []),
    ...stepCards(run, task),
    steps.length > 0 && unrun > 0 && nothing(`${counted(unrun, "more step")} did not run.`),
  ];
}
