// Numbers, times and states, as a person reads them.
import { el } from "./dom.js";

const NUMBERS = new Intl.NumberFormat("en");

/** @type {Record<import("./run.js").State, string>} */
export const GLYPHS = {
  failed: "✕",
  errored: "!",
  cancelled: "⊘",
  unfinished: "…",
  skipped: "–",
  passed: "✓",
};

/** @param {number} value */
export function number(value) {
  return NUMBERS.format(value);
}

/**
 * "1 task", "3 tasks"
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** @param {number | null} ms */
export function duration(ms) {
  if (ms === null) return "";
  if (ms >= 999.5) return `${(ms / 1000).toFixed(ms < 9995 ? 2 : 1)}s`;
  return `${ms.toFixed(ms < 0.995 ? 2 : ms < 99.95 ? 1 : 0)}ms`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  return bytes < 1024 ** 2
    ? `${(bytes / 1024).toFixed(1)} KiB`
    : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

/** @param {import("./run.js").State} state */
export function glyph(state) {
  return el("span", { class: `glyph ${state}`, role: "img", "aria-label": state }, GLYPHS[state]);
}

/**
 * The class that colours an HTTP status, or a word that stands for one.
 * @param {string | number | null | undefined} status
 */
export function statusClass(status) {
  if (/^(2\d\d|ok)$/.test(String(status))) return "passed";
  if (/^(5\d\d|error|---)$/.test(String(status))) return "failed";
  return /^4\d\d$/.test(String(status)) ? "cancelled" : "skipped";
}

/**
 * Round values for an axis, from 0 until one reaches `most`.
 * @param {number} most
 * @param {number} count about how many
 */
export function ticks(most, count) {
  const rough = (most || 1) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, index) => index * step);
}

/** @param {number} ms a round time on an axis */
export function tickTime(ms) {
  if (ms === 0) return "0";
  return ms >= 1000 ? `${Number((ms / 1000).toPrecision(4))}s` : `${Number(ms.toPrecision(4))}ms`;
}
