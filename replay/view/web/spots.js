// Draws features, units and projectiles.

import { colourOf, fill, radiusOf, small } from "./shapes.js";
import { stamp } from "./sprites.js";
import { colour } from "./theme.js";

/** @typedef {import("./camera.js").Projection} Projection */
/** @typedef {CanvasRenderingContext2D} Pen */

/** A thing with less radius than this, in pixels, is drawn as a square. */
const tiny = 2.2;

/** With more than this in sight, so are things of twice that radius. */
const throng = 3000;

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
 * @param {Pen} pen
 * @param {Projection} view
 * @param {Spot[]} spots
 */
export function drawSpots(pen, view, spots) {
  const inSight = spots.filter((spot) => view.shows(spot, 2 * radiusOf(spot, view.zoom)));
  const leastShaped = inSight.length > throng ? 2 * tiny : tiny;
  let filling = ""; // that the pen is known to have
  for (const spot of inSight) {
    const radius = radiusOf(spot, view.zoom) * (spot.shape === "shot" ? 0.5 : 1); // a shot is thin
    if (radius >= leastShaped) {
      stamp(pen, figureOf(view, spot, colourOf(spot)), (pen, left, top) => fill(pen, spot, view.zoom, left, top));
      filling = "";
      continue;
    }
    if (filling !== colourOf(spot)) {
      filling = colourOf(spot);
      pen.fillStyle = colour(filling);
    }
    const size = Math.max(Math.round(1.7 * radius), 1); // whole pixels are quicker to fill
    pen.fillRect(Math.round(view.left(spot.x) - size / 2), Math.round(view.top(spot.z) - size / 2), size, size);
  }
  for (const spot of inSight.filter((spot) => spot.damage && radiusOf(spot, view.zoom) >= small)) {
    drawHealth(pen, view, spot);
  }
}

/**
 * @param {Pen} pen
 * @param {Projection} view
 * @param {Spot} spot
 */
function drawHealth(pen, view, spot) {
  const half = Math.round(Math.min(radiusOf(spot, view.zoom), 40));
  const left = Math.round(view.left(spot.x)) - half;
  const top = Math.round(view.top(spot.z) + radiusOf(spot, view.zoom, spot.depth)) + 2;
  const health = 1 - (spot.damage ?? 0) / 100;
  pen.fillStyle = colour("lost-health");
  pen.fillRect(left, top, 2 * half, 3);
  pen.fillStyle = colour(health > 1 / 3 ? "good" : "bad");
  pen.fillRect(left, top, Math.ceil(2 * half * health), 3);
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
 * Writes a label that can be read on any ground.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} left of its middle
 * @param {number} top
 * @param {string} ink the name of a colour
 */
export function drawLabel(pen, text, left, top, ink) {
  pen.save();
  pen.font = "600 11px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.setLineDash([]);
  pen.lineWidth = 3.5;
  pen.strokeStyle = colour("card");
  pen.strokeText(text, left, top);
  pen.fillStyle = colour(ink);
  pen.fillText(text, left, top);
  pen.restore();
}
