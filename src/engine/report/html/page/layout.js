// Places the boxes of a graph in columns, so that each stands to the right of all that it needs.

/**
 * A box, or the gap that a column leaves for the edges from one box further left.
 * @template T
 * @typedef {object} Slot
 * @property {T | null} item
 * @property {number} column
 * @property {number} y of its middle
 * @property {number} height with its margins
 * @property {Slot<T>[]} before
 * @property {Slot<T>[]} after
 */

export const BOX = { width: 184, height: 58, across: 232, down: 70 };
const GAP_HEIGHT = 14;

/**
 * The sets of items that edges connect, each in an order in which needs come first.
 * @template T
 * @param {Map<T, T[]>} needs
 */
export function connectedSets(needs) {
  /** @type {Map<T, T[]>} */
  const sets = new Map();
  /** @type {T[]} */
  const ordered = [];
  /** @param {T} item */
  const visit = (item) => {
    if (sets.has(item)) return;
    sets.set(item, [item]);
    needs.get(item)?.forEach(visit);
    ordered.push(item);
  };
  for (const item of needs.keys()) visit(item);
  for (const [item, needed] of needs) {
    for (const need of needed) {
      const [into = [], from = []] = [sets.get(need), sets.get(item)];
      if (into === from) continue;
      into.push(...from);
      for (const member of from) sets.set(member, into);
    }
  }
  return [...new Set(sets.values())].map((set) => ordered.filter((item) => sets.get(item) === set));
}

/**
 * Leaves out each need that another need already brings with it, such as the login that all read.
 * @template T
 * @param {T[]} items in an order in which needs come first
 * @param {Map<T, T[]>} needs
 */
function directNeeds(items, needs) {
  /** @type {Map<T, Set<T>>} */
  const upstream = new Map();
  return new Map(
    items.map((item) => {
      const own = needs.get(item) ?? [];
      /** @type {Set<T>} */
      const further = new Set();
      for (const need of own) for (const other of upstream.get(need) ?? []) further.add(other);
      upstream.set(item, new Set([...own, ...further]));
      return [item, own.filter((need) => !further.has(need))];
    }),
  );
}

/**
 * Puts each slot as near to the middle of its neighbours as the others let it. Slots that would
 * overlap move as one block.
 * @template T
 * @param {Slot<T>[]} column
 * @param {"before" | "after"} side
 */
function settle(column, side) {
  for (const slot of column.filter((slot) => slot[side].length)) {
    slot.y = slot[side].reduce((sum, { y }) => sum + y, 0) / slot[side].length;
  }
  column.sort((a, b) => a.y - b.y);
  /** @type {{slots: Slot<T>[], top: number, height: number}[]} */
  const blocks = [];
  for (const slot of column) {
    let block = { slots: [slot], top: slot.y - slot.height / 2, height: slot.height };
    for (
      let last = blocks.at(-1);
      last && last.top + last.height > block.top;
      last = blocks.at(-1)
    ) {
      const slots = [...last.slots, ...block.slots];
      const pull = last.top * last.slots.length + (block.top - last.height) * block.slots.length;
      block = { slots, top: pull / slots.length, height: last.height + block.height };
      blocks.pop();
    }
    blocks.push(block);
  }
  for (let { slots, top } of blocks) {
    for (const slot of slots) {
      slot.y = top + slot.height / 2;
      top += slot.height;
    }
  }
}

/**
 * Lays out one of the connected sets, with its top at 0.
 * @template T
 * @param {T[]} items
 * @param {Map<T, T[]>} needs
 */
export function layOut(items, needs) {
  /** @type {Slot<T>[][]} */
  const columns = [];
  /** @type {Map<T, Slot<T>[]>} each item's box, and then its gaps from left to right */
  const lanes = new Map();
  /** @type {Slot<T>[][]} each edge's slots, from the box that is needed */
  const edges = [];
  /**
   * @param {T | null} item
   * @param {number} column
   * @param {Slot<T>[]} before
   */
  const addSlot = (item, column, before) => {
    columns[column] ??= [];
    const y = columns[column].length * BOX.down;
    /** @type {Slot<T>} */
    const slot = { item, column, y, height: item ? BOX.down : GAP_HEIGHT, before, after: [] };
    columns[column].push(slot);
    for (const other of before) other.after.push(slot);
    return slot;
  };
  for (const [item, direct] of directNeeds(items, needs)) {
    const sources = direct.map((need) => lanes.get(need)).filter((lane) => !!lane);
    const column = Math.max(0, ...sources.map(([box]) => box.column + 1));
    const routes = sources.map((lane) => {
      const length = column - lane[0].column;
      while (lane.length < length)
        lane.push(addSlot(null, lane[0].column + lane.length, lane.slice(-1)));
      return lane.slice(0, length);
    });
    const box = addSlot(
      item,
      column,
      routes.flatMap((route) => route.slice(-1)),
    );
    lanes.set(item, [box]);
    edges.push(...routes.map((route) => [...route, box]));
  }
  for (let pass = 0; pass < 3; pass++) {
    for (const column of [...columns].reverse()) if (pass) settle(column, "after");
    for (const column of columns) settle(column, "before");
  }
  const slots = columns.flat();
  const top = slots.reduce((least, { y, height }) => Math.min(least, y - height / 2), Infinity);
  for (const slot of slots) slot.y -= top;
  return {
    slots,
    edges,
    width: (columns.length - 1) * BOX.across + BOX.width,
    height: slots.reduce((most, { y, height }) => Math.max(most, y + height / 2), 0),
  };
}
