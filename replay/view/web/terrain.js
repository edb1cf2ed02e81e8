// Draws the ground: heights with their shadows, water, metal, and a grid.

import { roundStep } from "./camera.js";
import { channels, colour } from "./theme.js";

/** @typedef {import("./camera.js").Projection} Projection */

/** Small maps get several pixels to a cell, up to about so many in all, for a clean shore. */
const shadedPixels = 1 << 20;

/**
 * Renders a whole map in the current theme.
 * @param {Ground} ground
 * @param {Uint8Array} layers the heights, the metal and the voids
 */
export function shade(ground, layers) {
  const { columns, rows, seaLevel } = ground;
  const cells = columns * rows;
  const heights = layers.subarray(0, cells);
  const metal = layers.subarray(cells, 2 * cells);
  const { least: lowest, most: highest } = extremes(heights);
  const fineness = lowest === highest ? 1 : Math.min(Math.max(Math.floor(Math.sqrt(shadedPixels / cells)), 1), 8);
  const image = new ImageData(columns * fineness, rows * fineness);
  const [low, high, shallow, deep, ore, nothing] = ["low", "high", "shallow", "deep", "ore", "page"].map(channels);
  const pixels = image.data;
  const poorest = extremes(metal).least;
  const shore = Math.max(seaLevel, lowest);
  const relief = Math.max(highest - shore, 64);

  const rises = new Int16Array(cells); // away from the light
  for (let cell = 0; cell < cells - columns; cell++) {
    rises[cell] = cell % columns === columns - 1 ? 0 : heights[cell + columns + 1] - heights[cell];
  }

  for (let top = 0, at = 0; top < rows * fineness; top++) {
    for (let left = 0; left < columns * fineness; left++, at += 4) {
      const x = (left + 0.5) / fineness;
      const z = (top + 0.5) / fineness;
      const cell = Math.floor(z) * columns + Math.floor(x);
      const height = sample(heights, ground, x, z);
      const rise = sample(rises, ground, Math.max(x - 0.5, 0), Math.max(z - 0.5, 0));
      const wet = height < seaLevel;
      const light = 1 + Math.min(Math.max(rise / 110, -0.22), 0.14) * (wet ? 0.3 : 1);
      const share = wet ? Math.min((seaLevel - height) / 48, 1) : (height - shore) / relief;
      const richness = metal[cell] > poorest ? 0.25 + (metal[cell] - poorest) / 600 : 0;
      for (let c = 0; c < 3; c++) {
        const tint = wet ? mix(shallow[c], deep[c], share) : mix(low[c], high[c], share);
        pixels[at + c] = layers[2 * cells + cell] ? nothing[c] : mix(tint * light, ore[c], richness);
      }
      pixels[at + 3] = 255;
    }
  }
  const rendered = new OffscreenCanvas(image.width, image.height);
  rendered.getContext("2d")?.putImageData(image, 0, 0);
  return rendered;
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} share
 */
const mix = (from, to, share) => from + (to - from) * share;

/**
 * Returns a layer's value at a point between the corners of its cells.
 * @param {Uint8Array | Int16Array} layer
 * @param {Ground} ground
 * @param {number} x in cells
 * @param {number} z
 */
function sample(layer, { columns, rows }, x, z) {
  const column = Math.floor(x);
  const row = Math.floor(z);
  const cell = row * columns + column;
  const beside = column + 1 < columns ? 1 : 0;
  const below = row + 1 < rows ? columns : 0;
  const north = mix(layer[cell], layer[cell + beside], x - column);
  const south = mix(layer[cell + below], layer[cell + below + beside], x - column);
  return mix(north, south, z - row);
}

/** @param {Uint8Array} layer */
function extremes(layer) {
  let least = 255;
  let most = 0;
  for (let i = 0; i < layer.length; i++) {
    least = Math.min(least, layer[i]);
    most = Math.max(most, layer[i]);
  }
  return { least, most };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} view
 * @param {Ground | undefined} ground
 * @param {OffscreenCanvas | undefined} rendered the result of shading that ground
 */
export function drawGround(context, view, ground, rendered) {
  context.fillStyle = colour(ground ? "page" : "card");
  context.fillRect(0, 0, view.width, view.height);
  context.save();
  if (ground && rendered) {
    const cell = ground.cellSize * view.zoom;
    const box = /** @type {const} */ ([view.left(0), view.top(0), ground.columns * cell, ground.rows * cell]);
    context.drawImage(rendered, ...box);
    context.strokeStyle = colour("rule");
    context.strokeRect(...box);
    context.beginPath();
    context.rect(...box);
    context.clip();
  }
  drawGrid(context, view, gridStep(view.zoom, ground));
  context.restore();
}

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
 * @param {number} step
 */
function drawGrid(context, view, step) {
  const gap = step * view.zoom;
  context.fillStyle = colour("grid");
  for (let left = Math.max(view.left(0) % gap, -gap); left < view.width; left += gap) {
    context.fillRect(Math.round(left), 0, 1, view.height);
  }
  for (let top = Math.max(view.top(0) % gap, -gap); top < view.height; top += gap) {
    context.fillRect(0, Math.round(top), view.width, 1);
  }
}
