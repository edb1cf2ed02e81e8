// The shape of a spot, from the outlines that the report has too.

import { session } from "./store.js";
import { teamColour, teamOf } from "./teams.js";
import { colour } from "./theme.js";

/** @typedef {import("./draw/sprites.js").Context} Context */

/** A unit with less radius than this, in pixels, has no rim and no bar for its health. */
export const small = 5;

/**
 * Returns half the width at which a spot is drawn, in pixels.
 * @param {Spot} spot
 * @param {number} zoom
 * @param {number} [side] its width or depth
 */
export function radiusOf(spot, zoom, side = spot.width) {
  if (spot.shape === "shot") {
    return Math.min(Math.max(3.5 * zoom, 1.5), 7);
  }
  if (!side) {
    return spot.minor ? 2.5 : 5;
  }
  const radius = (spot.shape === "vehicle" ? 0.4 : 0.46) * side * zoom;
  return Math.max(radius, spot.minor ? 0.6 : Math.min(Math.max(30 * zoom, 1.5), 4));
}

/** @param {Spot} spot */
export function colourOf(spot) {
  if (spot.shape === "feature") {
    return spot.flammable ? "tree" : "feature";
  }
  return spot.shape === "shot" ? "shot" : teamColour(teamOf(spot));
}

/**
 * Sets the context's path to a spot's outline, round the origin.
 * @param {Context} context
 * @param {Spot} spot
 * @param {number} zoom
 */
export function trace(context, spot, zoom) {
  const across = radiusOf(spot, zoom);
  const outline = session.outlines[spot.shape ?? ""];
  context.beginPath();
  if (!outline) {
    context.arc(0, 0, across, 0, 2 * Math.PI);
    return;
  }
  const along = radiusOf(spot, zoom, spot.depth);
  const turn = ((spot.heading ?? 0) * Math.PI) / 180;
  const cos = Math.cos(turn);
  const sin = Math.sin(turn);
  for (const [x, z] of outline) {
    context.lineTo(x * across * cos + z * along * sin, -x * across * sin + z * along * cos);
  }
  context.closePath();
}

/**
 * @param {Context} context
 * @param {Spot} spot
 * @param {number} zoom
 */
export function fill(context, spot, zoom) {
  trace(context, spot, zoom);
  context.globalAlpha = spot.unfinished ? 0.4 : 1;
  context.fillStyle = colour(colourOf(spot));
  context.fill();
  context.globalAlpha = 1;
  if (!spot.minor && radiusOf(spot, zoom) >= small) {
    context.lineWidth = 1;
    context.lineJoin = "round";
    context.strokeStyle = colour("rim");
    context.stroke();
  }
}
