// Draws small figures once, as cached sprites. Without a graphics card, that is several times as fast as paths.

import { theme } from "./theme.js";

/** @typedef {import("./shapes.js").Context} Context */

/** A figure with more radius than this, in pixels, is always drawn. Few of those fit on a screen. */
const largest = 40;

/** @type {Map<string, ImageBitmap>} */
const sprites = new Map();

/** The zoom, theme and pixel ratio that the cached sprites were drawn for. */
let conditions = "";

/** Whether the last redraw had those conditions too. While the user zooms, sprites would be used only once. */
let isSteady = false;

/** Caches devicePixelRatio, which is slow to read. */
let ratio = 1;

const scratch = new OffscreenCanvas(1, 1);

/**
 * Starts a redraw of the map.
 * @param {number} zoom
 * @param {boolean} isCrowded whether there is much to draw; if not, no sprites are used
 */
export function prepareSprites(zoom, isCrowded) {
  ratio = devicePixelRatio;
  const now = `${zoom} ${theme} ${ratio}`;
  isSteady = isCrowded && now === conditions;
  if (now === conditions) {
    return;
  }
  conditions = now;
  for (const sprite of sprites.values()) {
    sprite.close();
  }
  sprites.clear();
}

/**
 * Draws a figure. A sprite is placed to the nearest pixel.
 * @param {CanvasRenderingContext2D} context
 * @param {{key: string, left: number, top: number, radius: number}} figure its key stands for all that decides
 *   how it looks, besides the zoom and the theme
 * @param {(context: Context, left: number, top: number) => void} draw
 */
export function stamp(context, { key, left, top, radius }, draw) {
  if (!isSteady || radius > largest) {
    draw(context, left, top);
    return;
  }
  const half = Math.ceil((radius + 1) * ratio);
  let sprite = sprites.get(key);
  if (!sprite) {
    Object.assign(scratch, { width: 2 * half, height: 2 * half });
    const own = /** @type {Context} */ (scratch.getContext("2d"));
    own.setTransform(ratio, 0, 0, ratio, half, half);
    draw(own, 0, 0);
    sprite = scratch.transferToImageBitmap();
    sprites.set(key, sprite);
  }
  const size = (2 * half) / ratio;
  context.drawImage(
    sprite,
    (Math.round(left * ratio) - half) / ratio,
    (Math.round(top * ratio) - half) / ratio,
    size,
    size,
  );
}
