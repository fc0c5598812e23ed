// A step: why it did not pass, its other verdicts, and its calls.
import { el, marked } from "./dom.js";
import { callView } from "./exchange.js";
import { failedVerdicts, isFault, listedStatuses, stepsOf } from "./run.js";
import { verdictView } from "./verdict.js";
import { counted, glyph, statusClass } from "./words.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./run.js").Step} Step */
/** @typedef {import("./run.js").Task} Task */

/**
 * "step 2.1 log in"
 * @param {Step} step
 */
export function stepName(step) {
  if (step.number === 0) return "when";
  const flow = step.callsFlow ? `calls ${step.callsFlow}` : step.flow && `in ${step.flow}`;
  return ["step", step.written_as ?? step.number, step.name, flow].filter(Boolean).join(" ");
}

/**
 * @param {Run} run
 * @param {Task} task
 * @param {Step} step
 */
export function fileOf(run, task, step) {
  return step.file ?? run.files[task.file];
}

/**
 * What went wrong first, in a line: the assertion or the error, and what the assertion read.
 * @param {Task} task
 */
export function faultOf(task) {
  const step = stepsOf(task).find(isFault);
  const verdict = step && failedVerdicts(step)[0];
  return {
    what: verdict?.source ?? step?.error ?? task.reason ?? "it had not ended",
    read: verdict?.lines.map((line) => line.join("")).join("; "),
  };
}

/**
 * "needs pay, and so login, which failed"
 * @param {Run} run
 * @param {Task} task
 */
export function reasonOf(run, { reason, because, cause }) {
  if (because === undefined || !cause || !isFault(cause)) return reason;
  const how = cause.state === "failed" || cause.state === "errored" ? "" : "was ";
  return run.nodes[because] === cause
    ? `${reason}, which ${how}${cause.state}`
    : `${reason}, and so ${cause.name}, which ${how}${cause.state}`;
}

/** @param {Step} step */
export function statusesView(step) {
  const { statuses, remark } = listedStatuses(step);
  /** @type {{status: string, count: number}[]} */
  const series = [];
  for (const listed of statuses) {
    const [status, count = 1] = listed.split("×");
    const last = series.at(-1);
    if (last?.status === status) last.count++;
    else series.push({ status, count: Number(count) });
  }
  const chips = series.map(({ status, count }) =>
    el(
      "span",
      `status ${statusClass(status)}`,
      status === "---" ? "no response" : status,
      count > 1 && ` × ${count.toLocaleString("en")}`,
    ),
  );
  return !!step.statuses && el("p", "chips", chips, el("span", "muted", remark));
}

/** @param {Step} step */
function remarksView(step) {
  const remarks = [
    step.mode === "poll" && counted(step.calls, "poll"),
    step.retries && counted(step.retries, "retry", "retries"),
    step.cutBodies && `${counted(step.cutBodies, "body", "bodies")} cut at the cap`,
    step.droppedCookies && `the full jar dropped ${counted(step.droppedCookies, "cookie")}`,
    ...(step.renewed ?? []).map(({ login, count }) => `renewed ${login} ${counted(count, "time")}`),
  ].filter(Boolean);
  return remarks.length > 0 && el("p", "remark", remarks.join(" · "));
}

/**
 * Its error, and the verdicts that did not hold.
 * @param {Step} step
 * @param {string} file
 */
export function faultViews(step, file) {
  const place = el("span", "place", `${step.state} at ${file}:${step.errorLine ?? step.line}`);
  const claim = el(
    "div",
    "claim",
    glyph(step.state),
    el("code", "", marked(step.error ?? "")),
    place,
  );
  return [
    step.error && el("div", `verdict ${step.state}`, claim),
    ...failedVerdicts(step).map((verdict) => verdictView(verdict, file)),
  ];
}

/**
 * @param {Step} step
 * @param {boolean} isOpen its answer
 */
export function callViews(step, isOpen) {
  const paths = step.verdicts.flatMap((verdict) => verdict.paths ?? []);
  const answer = step.shown.at(-1);
  return [
    statusesView(step),
    remarksView(step),
    ...step.shown.map((call) =>
      call === answer ? callView(call, isOpen, paths) : callView(call, false),
    ),
    ...(step.background ?? []).map((call) => callView({ ...call, role: "background" }, isOpen)),
  ];
}
