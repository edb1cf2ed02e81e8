// Draws a grid over the map.

import { roundStep } from "./camera.js";
import { colour } from "./theme.js";

/** @typedef {import("./draw/index.js").Projection} Projection */

/**
 * Returns how far apart the lines of the grid are. On a ground they follow its cells.
 * @param {number} zoom
 * @param {Ground | undefined} ground
 */
export function gridStep(zoom, ground) {
  const least = 56 / zoom;
  if (!ground) {
    return roundStep(least);
  }
  return ground.cellSize * 2 ** Math.max(Math.ceil(Math.log2(least / ground.cellSize)), 0);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} view
 * @param {Ground | undefined} ground
 */
export function drawGrid(context, view, ground) {
  const gap = gridStep(view.zoom, ground) * view.zoom;
  context.save();
  if (ground) {
    const cell = ground.cellSize * view.zoom;
    const [left, top] = [view.left(0), view.top(0)].map(Math.round);
    context.beginPath();
    context.rect(left, top, Math.round(ground.columns * cell), Math.round(ground.rows * cell));
    context.clip();
  }
  context.fillStyle = colour("grid");
  for (let left = Math.max(view.left(0) % gap, -gap); left < view.width; left += gap) {
    context.fillRect(Math.round(left), 0, 1, view.height);
  }
  for (let top = Math.max(view.top(0) % gap, -gap); top < view.height; top += gap) {
    context.fillRect(0, Math.round(top), view.width, 1);
  }
  context.restore();
}
