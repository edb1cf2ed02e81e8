// Draws the rows of a state that has no scene, such as another game's, and finds the row at a point.

import { Sprites } from "./draw/sprites.js";
import { colourOf, fill, radiusOf, small } from "./shapes.js";
import { colour } from "./theme.js";

/** @typedef {import("./draw/index.js").Projection} Projection */
/** @typedef {CanvasRenderingContext2D} Context */

/** The sprites of spots, and of the marks on them. */
export const sprites = new Sprites();

/** A thing with less radius than this, in pixels, is drawn as a square. */
const tiny = 2.2;

/** With more spots than this in sight, things of twice that radius are drawn as squares too. */
const manySpots = 3000;

/** Things whose headings are within so many degrees share a sprite. */
const turnStep = 6;

/**
 * Returns what `stamp` must know of a spot.
 * @param {Projection} view
 * @param {Spot} spot
 * @param {string} style
 */
export function figureOf(view, spot, style) {
  const turn = Math.round((spot.heading ?? 0) / turnStep);
  return {
    key: `${style} ${spot.shape} ${spot.width} ${spot.depth} ${turn} ${spot.unfinished} ${spot.minor}`,
    left: view.left(spot.x),
    top: view.top(spot.z),
    radius: Math.hypot(radiusOf(spot, view.zoom), radiusOf(spot, view.zoom, spot.depth)),
  };
}

/**
 * @param {Context} context
 * @param {Projection} view
 * @param {Spot[]} spots
 */
export function drawSpots(context, view, spots) {
  const inSight = spots.filter((spot) => view.shows(spot, 2 * radiusOf(spot, view.zoom)));
  const leastShaped = inSight.length > manySpots ? 2 * tiny : tiny;
  let filling = ""; // the context's fillStyle, if that is known
  for (const spot of inSight) {
    const radius = radiusOf(spot, view.zoom) * (spot.shape === "shot" ? 0.5 : 1); // a shot is thin
    if (radius >= leastShaped) {
      sprites.stamp(context, figureOf(view, spot, colourOf(spot)), (context) => fill(context, spot, view.zoom));
      filling = "";
      continue;
    }
    if (filling !== colourOf(spot)) {
      filling = colourOf(spot);
      context.fillStyle = colour(filling);
    }
    const size = Math.max(Math.round(1.7 * radius), 1); // whole pixels are quicker to fill
    context.fillRect(Math.round(view.left(spot.x) - size / 2), Math.round(view.top(spot.z) - size / 2), size, size);
  }
  for (const spot of inSight.filter((spot) => spot.damage && radiusOf(spot, view.zoom) >= small)) {
    drawHealth(context, view, spot);
  }
}

/**
 * @param {Context} context
 * @param {Projection} view
 * @param {Spot} spot
 */
function drawHealth(context, view, spot) {
  const half = Math.round(Math.min(radiusOf(spot, view.zoom), 40));
  const left = Math.round(view.left(spot.x)) - half;
  const top = Math.round(view.top(spot.z) + radiusOf(spot, view.zoom, spot.depth)) + 2;
  const health = 1 - (spot.damage ?? 0) / 100;
  context.fillStyle = colour("lost-health");
  context.fillRect(left, top, 2 * half, 3);
  context.fillStyle = colour(health > 1 / 3 ? "good" : "bad");
  context.fillRect(left, top, Math.ceil(2 * half * health), 3);
}

/**
 * Returns the spot at a point of the pane. Units come before what lies under or flies over them.
 * @param {Projection} view
 * @param {Spot[]} spots
 * @param {number} left
 * @param {number} top
 */
export function spotAt(view, spots, left, top) {
  const reach = 8;
  let best;
  let least = Number.POSITIVE_INFINITY;
  for (const spot of spots) {
    const distance = Math.hypot(view.left(spot.x) - left, view.top(spot.z) - top);
    const rank = distance + (spot.minor ? reach / 2 : 0);
    if (distance <= Math.max(radiusOf(spot, view.zoom) * 1.2, reach) && rank < least) {
      best = spot;
      least = rank;
    }
  }
  return best;
}

/**
 * Returns the spot of the row that a tick view shows, or of the nearest one that the row lies within.
 * @param {TickView} tickView
 * @param {Spot[]} spots
 */
export function selectedAmong({ row }, spots) {
  const path = row?.path ?? "";
  const holders = spots.filter(({ name }) => name && path.startsWith(name) && /^$|^[.[]/.test(path.slice(name.length)));
  return holders.sort((a, b) => b.name.length - a.name.length).at(0);
}
