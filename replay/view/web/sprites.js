// Draws small figures once, and then stamps them. Without a graphics card, that is several times as fast as paths.

import { theme } from "./theme.js";

/** @typedef {import("./shapes.js").Pen} Pen */

/** A figure with more radius than this, in pixels, is always drawn. Few of those fit on a screen. */
const largest = 40;

/** @type {Map<string, ImageBitmap>} */
const sprites = new Map();

/** What all of the sprites were drawn for. */
let conditions = "";

/** Whether the last picture had those conditions too. While the user zooms, sprites would be used only once. */
let isSteady = false;

/** Is devicePixelRatio, which is slow to read. */
let ratio = 1;

const easel = new OffscreenCanvas(1, 1);

/**
 * Begins a picture.
 * @param {number} zoom
 * @param {boolean} isCrowded whether it has much to draw; any other is drawn exactly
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
 * Draws a figure. If it is stamped, that is to the nearest pixel.
 * @param {CanvasRenderingContext2D} pen
 * @param {{key: string, left: number, top: number, radius: number}} figure its key stands for all that decides
 *   how it looks, besides the zoom and the theme
 * @param {(pen: Pen, left: number, top: number) => void} draw
 */
export function stamp(pen, { key, left, top, radius }, draw) {
  if (!isSteady || radius > largest) {
    draw(pen, left, top);
    return;
  }
  const half = Math.ceil((radius + 1) * ratio);
  let sprite = sprites.get(key);
  if (!sprite) {
    Object.assign(easel, { width: 2 * half, height: 2 * half });
    const own = /** @type {Pen} */ (easel.getContext("2d"));
    own.setTransform(ratio, 0, 0, ratio, half, half);
    draw(own, 0, 0);
    sprite = easel.transferToImageBitmap();
    sprites.set(key, sprite);
  }
  const size = (2 * half) / ratio;
  pen.drawImage(
    sprite,
    (Math.round(left * ratio) - half) / ratio,
    (Math.round(top * ratio) - half) / ratio,
    size,
    size,
  );
}
