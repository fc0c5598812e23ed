// How long the responses of a repeat took: how they are spread, and how they went over time.
import { el, figure, nothing, svg } from "./dom.js";
import { cardHeading } from "./failures.js";
import { cardList } from "./lists.js";
import { mentions, stepsOf, totalOf } from "./run.js";
import { statusesView } from "./step.js";
import { counted, duration, number, statusClass, ticks, tickTime } from "./words.js";

/** @typedef {import("./run.js").Figures} Figures */
/** @typedef {import("./run.js").Latency} Latency */
/** @typedef {import("./run.js").Step} Step */
/** @typedef {{at: (value: number) => number, marks: [number, string][]}} Axis */

const PLOT = { width: 480, height: 210, left: 54, right: 450, top: 20, bottom: 184 };
const PERCENTILES = /** @type {const} */ (["p50", "p95", "p99", "max"]);

/**
 * @param {number} most
 * @param {(value: number) => string} label
 * @returns {Axis}
 */
function upAxis(most, label) {
  const marks = ticks(most, 4);
  const top = Number(marks.at(-1));
  return {
    at: (value) => PLOT.bottom - (value / top) * (PLOT.bottom - PLOT.top),
    marks: marks.map((value) => [value, label(value)]),
  };
}

/**
 * @param {number} length in milliseconds
 * @returns {Axis}
 */
function timeAxis(length) {
  return {
    at: (ms) => PLOT.left + (ms / (length || 1)) * (PLOT.right - PLOT.left),
    marks: ticks(length, 5)
      .filter((ms) => ms <= length)
      .map((ms) => [ms, tickTime(ms)]),
  };
}

/**
 * @param {string} caption
 * @param {Axis} x
 * @param {Axis} y
 * @param {SVGElement[]} shapes
 * @param {string[]} legend
 */
function plot(caption, x, y, shapes, legend = []) {
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": caption },
    y.marks.flatMap(([value, label]) => [
      svg("path", { class: "grid", d: `M${PLOT.left} ${y.at(value)}H${PLOT.right}` }),
      svg("text", { x: PLOT.left - 8, y: y.at(value) + 4, "text-anchor": "end" }, label),
    ]),
    x.marks.map(([value, label]) =>
      svg("text", { x: x.at(value), y: PLOT.bottom + 18, "text-anchor": "middle" }, label),
    ),
    shapes,
  );
  const names = legend.map((name) => el("span", name, name));
  return el("figure", "plot", el("figcaption", "legend", el("b", "", caption), names), picture);
}

/**
 * @param {string} kind
 * @param {[number, number]} across from left to right
 * @param {[number, number]} up from bottom to top
 * @param {string} title
 */
function column(kind, [left, right], [bottom, top], title) {
  // One slow response among a million still shows.
  const height = Math.max(bottom - top, 1.5);
  const box = { x: left + 0.5, y: bottom - height, width: Math.max(right - left - 1, 0.5), height };
  return svg("rect", { class: kind, ...box }, svg("title", "", title));
}

/**
 * @param {import("./run.js").Histogram} histogram
 * @param {Figures} figures
 */
function histogramPlot({ fromMs, toMs, counts }, figures) {
  const ratio = toMs / fromMs;
  /** @param {number} share of the way from the fastest to the slowest */
  const timeAt = (share) => fromMs * ratio ** share;
  /** @type {Axis} */
  const x = {
    at: (share) => PLOT.left + share * (PLOT.right - PLOT.left),
    marks: [0, 0.25, 0.5, 0.75, 1].map((share) => [share, duration(timeAt(share))]),
  };
  const y = upAxis(Math.max(4, ...counts), number);
  const columns = counts.flatMap((count, bin) => {
    const [from, to] = [bin / counts.length, (bin + 1) / counts.length];
    const title = `${counted(count, "response")} in ${duration(timeAt(from))} to ${duration(timeAt(to))}`;
    return count ? column("ttfb", [x.at(from), x.at(to)], [y.at(0), y.at(count)], title) : [];
  });
  const shown = PERCENTILES.slice(0, 3);
  const rules = shown.map((name) => {
    const share = Math.log(Number(figures[`${name}Ms`]) / fromMs) / Math.log(ratio);
    const at = x.at(Math.min(1, Math.max(0, share || 0)));
    return svg("path", { class: `curve rule ${name}`, d: `M${at} ${PLOT.top - 8}V${PLOT.bottom}` });
  });
  return plot("Responses by time taken (log scale)", x, y, [...columns, ...rules], shown);
}

/** @param {Step} step */
function scatterPlot({ times, stride }) {
  const from = times[0].atMs;
  const x = timeAxis(Number(times.at(-1)?.atMs) - from);
  const y = upAxis(Math.max(...times.map(totalOf)), tickTime);
  const dots = times.map((time) => {
    const kind = time.broke ? "failed" : Number(time.code) >= 400 ? statusClass(time.code) : "ttfb";
    const at = { cx: x.at(time.atMs - from), cy: y.at(totalOf(time)), r: 2.5 };
    const title = svg("title", "", time.code && `${time.code} in `, duration(totalOf(time)));
    return svg("circle", { class: kind, ...at }, title);
  });
  const which = stride ? `The slowest of every ${number(stride)} requests` : "Each request";
  return plot(`${which}, by when it left`, x, y, dots);
}

/**
 * @param {Latency[]} intervals
 * @param {number} length of each
 */
function percentilePlot(intervals, length) {
  const x = timeAxis(intervals.length * length);
  const y = upAxis(Math.max(0, ...intervals.map(({ maxMs }) => maxMs ?? 0)), tickTime);
  const curves = [...PERCENTILES].reverse().map((name) => {
    // An interval with no response breaks the curve, and "h0" draws a point that stands alone.
    const moves = intervals.map((interval, index) => {
      const ms = interval[`${name}Ms`];
      const move = intervals[index - 1]?.responses ? "L" : "M";
      return ms === null ? "" : `${move}${x.at((index + 0.5) * length)} ${y.at(ms)}h0`;
    });
    return svg("path", { class: `curve ${name}`, d: moves.join("") });
  });
  return plot("Time taken", x, y, curves, [...PERCENTILES]);
}

/**
 * @param {Latency[]} intervals
 * @param {number} length of each
 */
function throughputPlot(intervals, length) {
  const x = timeAxis(intervals.length * length);
  const most = Math.max(4, ...intervals.map(({ responses, unanswered }) => responses + unanswered));
  const y = upAxis(most, new Intl.NumberFormat("en", { notation: "compact" }).format);
  const columns = intervals.flatMap(({ responses, unanswered }, index) => {
    /** @type {[number, number]} */
    const across = [x.at(index * length), x.at((index + 1) * length)];
    const [bottom, middle, top] = [0, responses, responses + unanswered].map(y.at);
    const title = `${counted(responses, "response")}, ${number(unanswered)} unanswered`;
    return [
      ...(responses ? [column("answered", across, [bottom, middle], title)] : []),
      ...(unanswered ? [column("unanswered", across, [middle, top], title)] : []),
    ];
  });
  return plot(`Requests in each ${tickTime(length)}`, x, y, columns, ["answered", "unanswered"]);
}

/** @param {Step} step */
export function latencyViews(step) {
  const { figures, histogram } = step;
  if (!figures) return [];
  const { intervals = [], intervalMs = 0 } = figures;
  const plots = intervals.length
    ? [percentilePlot(intervals, intervalMs), throughputPlot(intervals, intervalMs)]
    : [histogram && histogramPlot(histogram, figures), histogram && scatterPlot(step)];
  return [
    el(
      "div",
      "figures",
      figure("requests", number(step.calls)),
      figure("rate", `${number(figures.rate)}/s`),
      PERCENTILES.map((name) => figure(name, duration(figures[`${name}Ms`]) || "–")),
      figures.unanswered > 0 && figure("unanswered", number(figures.unanswered)),
    ),
    el("div", "plots", plots),
  ];
}

/** @param {import("./run.js").Task} task */
export function hasRepeat(task) {
  return mentions(task, '"figures":');
}

/**
 * @param {import("./run.js").Run} _run
 * @param {import("./run.js").Task[]} tasks
 */
export function latencyView(_run, tasks) {
  const repeats = tasks
    .filter(hasRepeat)
    .flatMap((task) => stepsOf(task).flatMap((step) => (step.figures ? { task, step } : [])));
  if (!repeats.length) return [nothing("No task here has a repeat.")];
  return [
    cardList(repeats, ({ task, step }) =>
      el("article", "card", cardHeading(task, step), latencyViews(step), statusesView(step)),
    ),
  ];
}
