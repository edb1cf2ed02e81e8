// Draws features, units and projectiles, with the outlines that the report has too.

import { session } from "./store.js";
import { colour } from "./theme.js";

/** @typedef {import("./camera.js").Projection} Projection */
/** @typedef {CanvasRenderingContext2D} Pen */

/** A thing with less radius than this, in pixels, is drawn as a square. */
const tiny = 2.2;

/** A unit with less radius than this has no rim and no bar for its health. */
const small = 5;

/**
 * Returns half the width at which a spot is drawn, in pixels.
 * @param {Spot} spot
 * @param {number} zoom
 * @param {number} [side] its width or depth
 */
export function radiusOf(spot, zoom, side = spot.width) {
  if (spot.shape === "shot") {
    return Math.min(Math.max(3.5 * zoom, 1), 7);
  }
  if (!side) {
    return spot.minor ? 2.5 : 5;
  }
  const radius = (spot.shape === "vehicle" ? 0.4 : 0.46) * side * zoom;
  return Math.max(radius, spot.minor ? 0.6 : Math.min(Math.max(30 * zoom, 1.5), 4));
}

/**
 * Makes a spot's outline the pen's path.
 * @param {Pen} pen
 * @param {Projection} view
 * @param {Spot} spot
 */
export function trace(pen, view, spot) {
  const left = view.left(spot.x);
  const top = view.top(spot.z);
  const across = radiusOf(spot, view.zoom);
  const outline = session.outlines[spot.shape ?? ""];
  pen.beginPath();
  if (!outline) {
    pen.arc(left, top, across, 0, 2 * Math.PI);
    return;
  }
  const along = radiusOf(spot, view.zoom, spot.depth);
  const turn = ((spot.heading ?? 0) * Math.PI) / 180;
  const cos = Math.cos(turn);
  const sin = Math.sin(turn);
  for (const [x, z] of outline) {
    pen.lineTo(left + x * across * cos + z * along * sin, top - x * across * sin + z * along * cos);
  }
  pen.closePath();
}

/** @param {number} [side] */
export const sideColour = (side = 0) => `side-${side % session.sideColours}`;

/** @param {Spot} spot */
function colourOf(spot) {
  if (spot.shape === "feature") {
    return spot.flammable ? "tree" : "feature";
  }
  return spot.shape === "shot" ? "shot" : sideColour(spot.side);
}

/**
 * @param {Pen} pen
 * @param {Projection} view
 * @param {Spot[]} spots
 */
export function drawSpots(pen, view, spots) {
  /** @type {Spot[]} */
  const clear = [];
  let filling = "";
  pen.lineWidth = 1;
  pen.lineJoin = "round";
  pen.strokeStyle = colour("rim");
  for (const spot of spots) {
    const radius = radiusOf(spot, view.zoom);
    if (!view.shows(spot, 2 * radius)) {
      continue;
    }
    if (filling !== colourOf(spot)) {
      filling = colourOf(spot);
      pen.fillStyle = colour(filling);
    }
    pen.globalAlpha = spot.unfinished ? 0.4 : 1;
    if (radius < tiny) {
      pen.fillRect(view.left(spot.x) - radius, view.top(spot.z) - radius, 2 * radius, 2 * radius);
      continue;
    }
    trace(pen, view, spot);
    pen.fill();
    if (!spot.minor && radius >= small) {
      pen.stroke();
      clear.push(spot);
    }
  }
  pen.globalAlpha = 1;
  for (const spot of clear.filter((spot) => spot.damage)) {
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
