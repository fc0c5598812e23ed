// A call of any kind: its title, its messages and its timing.
import { bodyView } from "./body.js";
import { el, fold, marked } from "./dom.js";
import { counted, duration, size, statusClass } from "./words.js";

/** @typedef {import("./run.js").Call} Call */
/** @typedef {import("./run.js").Part} Part */
/** @typedef {import("./run.js").Path} Path */

/** @param {Call} call */
function outcomeOf({ kind, code, protocol, reason, timingMs }) {
  if (code === null && "dns" in timingMs) return el("span", "status failed", "no response");
  const isHttp = protocol.startsWith("HTTP") && kind !== "grpc";
  const words = [!isHttp && protocol, (code || protocol) && String(code ?? ""), reason];
  const text = words.filter(Boolean).join(" ");
  return text && el("span", `status ${statusClass(isHttp ? code : null)}`, text);
}

/**
 * @param {Part | number} part
 * @param {Call} call
 * @param {Path[]} paths
 */
function partView(part, call, paths) {
  if (typeof part === "number") {
    return el("p", "remark gap", `${counted(part, "message")} left out, to keep the report small.`);
  }
  const isSent = part.direction === "sent";
  const names = call.kind === "http" ? ["Response", "Request"] : ["Received", "Sent"];
  const facts = [
    !isSent && call.kind === "http" && call.protocol,
    part.label && `${part.label} at ${duration(part.atMs)}`,
    part.bodyBytes && size(part.bodyBytes),
  ];
  return el(
    "section",
    "part",
    el("h4", "", names[Number(isSent)], el("span", "muted", facts.filter(Boolean).join(" · "))),
    part.fields.length > 0 &&
      el(
        "dl",
        "fields",
        part.fields.flatMap(({ name, value }) => [el("dt", "", name), el("dd", "", marked(value))]),
      ),
    part.body && bodyView(part, isSent ? [] : paths),
    part.cut && el("p", "remark", "This is only the start of the body."),
    part.omitted && el("p", "remark", `The body is left out, because ${part.omitted}.`),
  );
}

/** @param {Call} call */
function timingView({ timingMs, reusedConnection }) {
  if (reusedConnection === undefined) return null;
  const phases = Object.entries(timingMs).filter(([, ms]) => ms !== null);
  return el(
    "p",
    "legend timing",
    phases.map(([name, ms]) => el("span", name, `${name} ${duration(ms)}`)),
    el("span", "total", reusedConnection ? "reused connection" : "new connection"),
  );
}

/**
 * @param {Call} call
 * @param {boolean} isOpen
 * @param {Path[]} paths of the values to mark in what it received
 */
export function callView(call, isOpen, paths = []) {
  const heading = [
    call.role && el("span", "tag", call.role),
    el("code", "target", el("b", "", call.verb), " ", marked(call.target)),
    outcomeOf(call),
    el("span", "muted", duration(call.timingMs.total)),
  ];
  if (!call.parts.length && !call.notes && !call.error) return el("div", "call bare", heading);
  const content = () => [
    call.error && el("p", "remark", marked(call.error)),
    ...(call.notes ?? []).map((note) => el("p", "remark", marked(note))),
    el(
      "div",
      call.parts.length === 2 ? "parts pair" : "parts",
      call.parts.map((part) => partView(part, call, paths)),
    ),
    timingView(call),
  ];
  return fold("call", heading, content, isOpen);
}
