// How the run ended, at the top of every view.
import { hashOf } from "./address.js";
import { el, stackedBar } from "./dom.js";
import { STATES } from "./run.js";
import { counted, duration, glyph, number } from "./words.js";

/** @typedef {import("./run.js").Run} Run */

/** @param {Run} run */
export function headline({ outcome, summary }) {
  const { tasks, passed, failed, errored } = summary;
  if (outcome === "interrupted") return "The run was interrupted";
  if (outcome === "unfinished") return "The run did not finish";
  if (outcome === "not_run") return "No task was run";
  const all = counted(tasks, "task");
  if (outcome === "passed")
    return passed < tasks ? `${number(passed)} of ${all} passed` : `${all} passed`;
  const how = [failed && "failed", errored && "errored"].filter(Boolean).join(" or ");
  return how ? `${number(failed + errored)} of ${all} ${how}` : "The run did not pass";
}

/** @param {Run} run */
export function planNames({ files }) {
  return files.length > 3 ? counted(files.length, "plan") : files.join(", ");
}

/** @param {Run} run */
export function summaryView(run) {
  const { summary, outcome, shard } = run;
  const state = outcome === "passed" || outcome === "failed" ? outcome : "cancelled";
  const started = new Date(run.started).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "long",
  });
  const stale = run.tasks.filter((task) => task.stale).length;
  const facts = [
    stale && `${number(stale)} stale, since the plan has changed`,
    counted(summary.requests, "request"),
    duration(run.durationMs),
    shard && `shard ${shard[0]} of ${shard[1]}`,
    started,
    `run ${run.runId}`,
    `vero ${run.vero}`,
  ];
  const counts = STATES.filter((name) => summary[name]).map((name) =>
    el(
      "a",
      { class: "chip", href: hashOf({ view: "tasks", filter: `state:${name}` }) },
      glyph(name),
      `${number(summary[name])} ${name}`,
    ),
  );
  const fault = outcome === "failed" && run.fault ? `: ${run.fault}` : "";
  return [
    el("h1", state, glyph(state), headline(run) + fault),
    stackedBar(STATES.map((name) => [name, summary[name]])),
    el("div", "chips", counts, el("span", "place", facts.filter(Boolean).join(" · "))),
  ];
}
