// Fetches and keeps the effects of the ticks just before the one that is shown.

import { bytesOf, Latest } from "./api.js";
import { effectTicks } from "./draw/effects.js";
import { readView } from "./draw/view.js";

/** @typedef {import("./draw/view.js").View} View */

/** @type {Map<number, (View | null)[]>} by tick, a view for each side that has effects then */
const known = new Map();

/** The fog that those are for. */
let knownFog = "";

export const effectRequests = new Latest();

/**
 * Returns the ticks whose effects show at a given one.
 * @param {number} tick
 */
const ticksUpTo = (tick) => Array.from({ length: Math.min(effectTicks, tick) }, (_, i) => tick - i).reverse();

/**
 * Fetches the effects that show at a tick, as far as they are not known. It aborts the request before.
 * @param {number} tick
 * @param {string} fog
 * @param {number} shown the tick on the screen, whose effects are kept too
 */
export async function fetchEffects(tick, fog, shown) {
  for (const kept of known.keys()) {
    if (fog !== knownFog || Math.min(Math.abs(kept - tick), Math.abs(kept - shown)) > 2 * effectTicks) {
      known.delete(kept);
    }
  }
  knownFog = fog;
  effectRequests.drop();
  const missing = ticksUpTo(tick).filter((tick) => !known.has(tick));
  if (missing.length === 0) {
    return;
  }
  const reply = await effectRequests.ask("effects", { from: String(missing[0]), tick: String(missing.at(-1)), fog });
  for (const [i, sides] of (reply ?? []).entries()) {
    const views = sides.map((text) => (text ? readView(bytesOf(text)) : null));
    known.set(missing[0] + i, views);
  }
}

/**
 * Returns the views that hold the effects which show at a tick, the oldest first.
 * @param {number} tick
 * @param {number} side
 * @param {string} fog
 */
export function effectsAt(tick, side, fog) {
  return fog === knownFog ? ticksUpTo(tick).flatMap((tick) => known.get(tick)?.[side] ?? []) : [];
}
