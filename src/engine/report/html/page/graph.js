// The tasks as boxes, with an edge from each to those that need it. The rows of an `each` are one box.
import { taskHash } from "./address.js";
import { el, nothing, svg } from "./dom.js";
import { BOX, connectedSets, layOut } from "./layout.js";
import { faultsOf, isFault } from "./run.js";
import { counted, duration, glyph, number } from "./words.js";

/** @typedef {import("./run.js").Run} Run */
/** @typedef {import("./run.js").Task} Task */
/** @typedef {import("./layout.js").Slot<Task>} TaskSlot */

// More than a person can follow. The filter picks which.
const MOST_BOXES = 300;

/**
 * @param {Run} run
 * @returns {(task: Task) => Task} the box that stands for a task
 */
function boxFinder(run) {
  /** @type {Map<Task, Task>} */
  const joins = new Map();
  for (const join of run.nodes.filter((task) => task.join)) {
    for (const need of join.needs) joins.set(run.nodes[need.task], join);
  }
  return (task) => joins.get(task) ?? task;
}

/**
 * For a join, what its rows need.
 * @param {Run} run
 * @param {Task} box
 */
function writtenNeeds(run, box) {
  return box.join && box.needs.length ? run.nodes[box.needs[0].task].needs : box.needs;
}

/**
 * The seeds with all that is upstream and downstream of them, as far as there is room.
 * @param {Task[]} seeds
 * @param {((box: Task) => Task[])[]} directions
 */
function chooseBoxes(seeds, directions) {
  const chosen = new Set(seeds.slice(0, MOST_BOXES / 3));
  for (const seed of seeds) {
    // One queue for both directions, so that the nearest boxes come first.
    const queue = directions.map((next) => ({ box: seed, next, seen: new Set() }));
    for (const { box, next, seen } of queue) {
      if (!chosen.has(box) && chosen.size >= MOST_BOXES) return { chosen, isWhole: false };
      chosen.add(box);
      for (const other of next(box)) {
        if (!seen.has(other)) queue.push({ box: other, next, seen: seen.add(other) });
      }
    }
  }
  return { chosen, isWhole: true };
}

/**
 * @param {Task} box
 * @param {boolean} isMatch
 */
function boxView(box, isMatch) {
  const measure = box.join ? counted(box.needs.length, "row") : duration(box.durationMs);
  const classes = ["box stop", box.state, isFault(box) && "fault", !isMatch && "context"];
  return el(
    "a",
    { class: classes.filter(Boolean).join(" "), href: taskHash(box), title: box.name },
    glyph(box.state),
    el("span", "name", box.name),
    el("span", "muted", [box.state, measure].filter(Boolean).join(" · ")),
  );
}

/** @param {TaskSlot[]} route */
function edgeView(route) {
  const bend = (BOX.across - BOX.width) / 2;
  const curves = route.slice(1).map(({ column, y, item }, index) => {
    const x = column * BOX.across;
    return `C${x - bend} ${route[index].y} ${x - bend} ${y} ${x} ${y}${item ? "m-6-4l6 4l-6 4" : `h${BOX.width}`}`;
  });
  const [{ column, y, item }] = route;
  const isBroken = item?.state !== "passed" && route.at(-1)?.item?.cause;
  const d = `M${column * BOX.across + BOX.width} ${y}${curves.join("")}`;
  return svg("path", { class: isBroken ? "edge broken" : "edge", d });
}

/**
 * A box that is pointed at or has the focus lights its edges.
 * @param {Task[]} boxes
 * @param {Map<Task, Task[]>} needs
 * @param {Set<Task>} matches
 */
function diagram(boxes, needs, matches) {
  const { slots, edges, width, height } = layOut(boxes, needs);
  const paths = edges.map(edgeView);
  const canvas = el("div", "canvas", svg("svg", { width, height, "aria-hidden": "true" }, paths));
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  for (const slot of slots) {
    if (!slot.item) continue;
    const view = canvas.appendChild(boxView(slot.item, matches.has(slot.item)));
    const [left, top] = [slot.column * BOX.across, slot.y - BOX.height / 2];
    Object.assign(view.style, { left: `${left}px`, top: `${top}px` });
    const own = paths.filter((_, index) => [edges[index][0], edges[index].at(-1)].includes(slot));
    for (const type of ["pointerenter", "pointerleave", "focus", "blur"]) {
      view.addEventListener(type, () => {
        for (const path of own) path.classList.toggle("lit", view.matches(":hover, :focus"));
      });
    }
  }
  const frame = el("div", "card diagram", canvas);
  const fault = canvas.querySelector(".fault");
  if (fault instanceof HTMLElement) {
    requestAnimationFrame(() =>
      frame.scrollTo(fault.offsetLeft + (BOX.width - frame.clientWidth) / 2, 0),
    );
  }
  return frame;
}

/**
 * @param {Run} run
 * @param {Task[]} tasks
 */
export function graphView(run, tasks) {
  if (!tasks.length) return [nothing("There is no task here.")];
  const boxOf = boxFinder(run);
  /** @param {Task} box */
  const upstream = (box) => writtenNeeds(run, box).map((need) => boxOf(run.nodes[need.task]));
  /** @param {Task} box */
  const downstream = (box) => (box.feeds ?? []).map(boxOf);
  const matches = new Set([...faultsOf(tasks), ...tasks].map(boxOf));
  const { chosen, isWhole } = chooseBoxes([...matches], [upstream, downstream]);
  const needs = new Map(
    run.nodes
      .filter((box) => chosen.has(box))
      .map((box) => [
        box,
        [...new Set(upstream(box))].filter((need) => need !== box && chosen.has(need)),
      ]),
  );
  const sets = connectedSets(needs).sort(
    (a, b) => Number(b.some(isFault)) - Number(a.some(isFault)),
  );
  const alone = sets.filter((set) => set.length === 1).flat();
  const cards = sets.filter((set) => set.length > 1).map((set) => diagram(set, needs, matches));
  if (alone.length) {
    const boxes = alone.map((box) => boxView(box, matches.has(box)));
    const before = sets.filter(
      (set) => set.length > 1 && (set.some(isFault) || !alone.some(isFault)),
    );
    cards.splice(before.length, 0, el("div", "card loose", boxes));
  }
  const hint = `These are ${number(chosen.size)} boxes of a larger graph, failures first. Filter to see others.`;
  return [!isWhole && el("p", "remark", hint), ...cards];
}
