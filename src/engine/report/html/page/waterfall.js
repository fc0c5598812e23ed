// Tasks, or the calls of a step, as bars on one axis of time.
import { taskHash } from "./address.js";
import { el, nothing, stackedBar, svg } from "./dom.js";
import { rowList } from "./lists.js";
import { stepsOf, totalOf } from "./run.js";
import { duration, glyph, statusClass, ticks, tickTime } from "./words.js";

/** @typedef {import("./run.js").CallTime} CallTime */
/** @typedef {import("./run.js").Task} Task */
/** @typedef {{from: number, length: number}} Period */
/** @typedef {[kind: string, from: number, length: number]} Span */

const PHASES = ["dns", "connect", "tls", "ttfb", "transfer"];
const SPAN_NAMES = {
  local: "no connection",
  many: "many requests",
  between: "between requests",
  hold: "waiting for a hold",
  slot: "waiting for a job slot",
};
const TRACK_WIDTH = 1000;

/**
 * @param {CallTime} time
 * @returns {Span[]}
 */
function spansOfCall({ atMs, ms }) {
  let end = atMs;
  return ms.map((length, index) => {
    end += length;
    return [ms.length === 1 ? "local" : PHASES[index], end - length, length];
  });
}

/**
 * A step of which the report has only a sample is one span, since gaps in it would be untrue.
 * @param {import("./run.js").Step} step
 * @returns {Span[]}
 */
function spansOfStep({ times, stride, figures }) {
  if (!times.length || !(stride || figures?.intervals)) return times.flatMap(spansOfCall);
  const { from, length } = periodOf(times);
  return [["many", from, length]];
}

/**
 * @param {CallTime[]} times
 * @returns {Period}
 */
function periodOf(times) {
  const from = times[0].atMs;
  return { from, length: Math.max(...times.map((time) => time.atMs + totalOf(time))) - from || 1 };
}

/**
 * One path for each kind of span, since a repeat has hundreds of them.
 * @param {Span[]} spans
 * @param {Period} period
 */
function track(spans, period) {
  const scale = TRACK_WIDTH / period.length;
  /** @type {Map<string, string>} */
  const paths = new Map();
  for (const [kind, from, length] of spans.filter(([, , length]) => length > 0)) {
    const isThin = kind === "between" || kind === "hold" || kind === "slot";
    const width = Math.max(length * scale, isThin || kind === "transfer" ? 0 : 1.5).toFixed(2);
    const x = ((from - period.from) * scale).toFixed(2);
    const box = isThin ? `M${x} 5h${width}v4H${x}z` : `M${x} 0h${width}v14H${x}z`;
    paths.set(kind, (paths.get(kind) ?? "") + box);
  }
  return svg(
    "svg",
    {
      class: "track",
      viewBox: `0 0 ${TRACK_WIDTH} 14`,
      preserveAspectRatio: "none",
      "aria-hidden": "true",
    },
    [...paths].map(([kind, d]) => svg("path", { class: kind, d })),
  );
}

/**
 * @param {Task} task
 * @param {Period} period
 */
function waterfallRow(task, period) {
  const start = task.startMs ?? 0;
  const claimed = task.claimedMs ?? start;
  const ready = task.readyMs ?? claimed;
  const calls = stepsOf(task).flatMap(spansOfStep);
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const [kind, , length] of calls) sums.set(kind, (sums.get(kind) ?? 0) + length);
  /** @type {Span[]} */
  const waits = [
    ["hold", ready, claimed - ready],
    ["slot", claimed, start - claimed],
    ["between", start, (task.endMs ?? period.from + period.length) - start],
  ];
  const shares = [...sums].filter(([, length]) => length > 0);
  const title = shares.map(([kind, ms]) => `${kind} ${duration(ms)}`).join(", ");
  return el(
    "a",
    { class: "row stop timed", href: taskHash(task), title },
    glyph(task.state),
    el("span", "name", task.name),
    track([...waits, ...calls], period),
    stackedBar(shares),
    el("span", "time", duration(task.durationMs)),
  );
}

/** @param {Period} period */
function axisView({ from, length }) {
  const marks = ticks(length, 5).filter((tick) => tick < length * 0.92);
  const labels = marks.map((tick) => {
    const label = el("span", "", tick ? `${from ? "+" : ""}${tickTime(tick)}` : tickTime(from));
    label.style.left = `${(100 * tick) / length}%`;
    return label;
  });
  return el(
    "div",
    { class: "row timed scale", "aria-hidden": "true" },
    el("span", "axis", labels),
    el("span", "stack", "phases"),
  );
}

/**
 * The axis fits the tasks, so a filter zooms in.
 * @param {import("./run.js").Run} run
 * @param {Task[]} tasks
 */
export function waterfallView(run, tasks) {
  const started = tasks.filter((task) => task.startMs !== null);
  if (!started.length) return [nothing("No task here started.")];
  started.sort((a, b) => Number(a.startMs) - Number(b.startMs));
  const from = tasks.length < run.tasks.length ? Number(started[0].startMs) : 0;
  const to = started.reduce((last, task) => Math.max(last, task.endMs ?? run.durationMs), from);
  const period = { from, length: to - from || 1 };
  const names = [...PHASES.map((phase) => [phase, phase]), ...Object.entries(SPAN_NAMES)];
  return [
    el(
      "p",
      "legend",
      names.map(([kind, name]) => el("span", kind, name)),
    ),
    el(
      "div",
      "table",
      axisView(period),
      rowList(started, (task) => waterfallRow(task, period)),
    ),
  ];
}

/**
 * The attempts, redirects or polls of one step.
 * @param {import("./run.js").Step} step
 */
export function callTimesView({ times, stride }) {
  const period = periodOf(times);
  const rows = times.map((time) =>
    el(
      "div",
      "",
      el(
        "span",
        `status ${time.broke ? "failed" : statusClass(time.code)}`,
        time.code ?? (time.broke ? "error" : "done"),
      ),
      el("span", "muted", time.role),
      track(spansOfCall(time), period),
      el("span", "time", duration(totalOf(time))),
    ),
  );
  return el("div", "attempts", stride && el("p", "remark", `The slowest of every ${stride}`), rows);
}
