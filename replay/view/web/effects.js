// Keeps the effects of the ticks just before the one that is shown.

import { bytesOf } from "./api.js";
import { effectTicks } from "./draw/effects.js";
import { readView } from "./draw/view.js";

/** @typedef {import("./draw/view.js").View} View */

/** @type {Map<number, (View | null)[]>} by tick, a view for each side that has effects then */
const known = new Map();

/** The fog that those are for. */
let knownFog = "";

/**
 * Returns the ticks whose effects show at a given one.
 * @param {number} tick
 */
const ticksUpTo = (tick) => Array.from({ length: Math.min(effectTicks, tick) }, (_, i) => tick - i).reverse();

/**
 * Returns those of them whose effects are not known.
 * @param {number} tick
 * @param {string} fog
 */
export const missingEffects = (tick, fog) => ticksUpTo(tick).filter((tick) => fog !== knownFog || !known.has(tick));

/**
 * Adds some effects, and forgets those that are far from the tick on the screen.
 * @param {TickEffects[]} fetched
 * @param {string} fog that they were requested with
 * @param {number} shown
 */
export function keepEffects(fetched, fog, shown) {
  for (const kept of known.keys()) {
    if (fog !== knownFog || Math.abs(kept - shown) > 2 * effectTicks) {
      known.delete(kept);
    }
  }
  knownFog = fog;
  for (const { tick, sides } of fetched) {
    const views = sides.map((text) => (text ? readView(bytesOf(text)) : null));
    known.set(tick, views);
  }
}

/**
 * Returns the views that hold the effects which show at a tick, the oldest first.
 * @param {number} tick
 * @param {number} side
 */
export const effectsAt = (tick, side) => ticksUpTo(tick).flatMap((tick) => known.get(tick)?.[side] ?? []);
