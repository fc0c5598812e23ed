// An assertion with the values that it read, and a snapshot's differences as a diff.
import { parseOrNothing } from "./body.js";
import { el, marked } from "./dom.js";
import { glyph } from "./words.js";

/** @typedef {import("./run.js").Line} Line */
/** @typedef {import("./run.js").Verdict} Verdict */

/** @param {Line} line */
export function lineView(line) {
  return el(
    "div",
    "reading",
    line.flatMap((piece) =>
      typeof piece === "string" ? marked(piece) : el("b", "value", marked(piece[0])),
    ),
  );
}

/** @param {string} json a string, which may be cut */
function textLines(json) {
  const text = parseOrNothing(json) ?? parseOrNothing(`${json}"`) ?? json;
  return String(text).split(/\r?\n/);
}

/**
 * Reads a line in the words of check/snapshot.c.
 * @param {Line} line
 * @returns {{place: string, old: string[], now: string[]} | null}
 */
function differenceOf(line) {
  const values = line.filter((piece) => typeof piece !== "string").flat();
  const words = /^(.*) (changed from|is new:|is gone; it was|on was) $/s.exec(String(line[0]));
  if (!words || !values.length) return null;
  const [, place, change] = words;
  if (change === "is new:") return { place, old: [], now: values };
  if (change !== "on was") {
    const remark = line.slice(4).join("");
    return { place: place + remark, old: values.slice(0, 1), now: values.slice(1) };
  }
  if (values.length < 2) return null;
  // Both texts run on to their ends, and what they share there is no difference.
  const [old, now] = [textLines(values[0]), textLines(values[1])];
  while (old.length && old.at(-1) === now.at(-1)) {
    old.pop();
    now.pop();
  }
  return { place, old, now };
}

/** @param {Line} line */
function differenceView(line) {
  const difference = differenceOf(line);
  if (!difference) return lineView(line);
  return el(
    "div",
    "difference",
    el("div", "", marked(difference.place)),
    el(
      "div",
      "",
      difference.old.map((text) => el("del", "", marked(text))),
      difference.now.map((text) => el("ins", "", marked(text))),
    ),
  );
}

/**
 * @param {Verdict} verdict
 * @param {string} file that has it
 */
export function verdictView(verdict, file) {
  const { kind, outcome } = verdict;
  const state = outcome === "n/a" ? "failed" : outcome;
  const word = kind === "failIf" && outcome === "failed" ? "held" : outcome;
  return el(
    "div",
    `verdict ${state}`,
    el(
      "div",
      "claim",
      glyph(state),
      el("code", "", kind !== "assert" && el("span", "tag", kind), marked(verdict.source)),
      state !== "passed" && el("span", "place", `${word} at ${file}:${verdict.line}`),
    ),
    verdict.lines.map(kind === "snapshot" ? differenceView : lineView),
  );
}
