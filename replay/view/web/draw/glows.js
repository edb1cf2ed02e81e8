// The soft spots and the lines that fire, smoke and shots are made of.

import { css } from "./palette.js";
import { contextOf } from "./sprites.js";

/** @import {Colour} from "./index.js" */
/** @import {Context} from "./sprites.js" */
/** @typedef {{left: number, top: number}} Pixel */

export const flash = [255, 250, 220];
export const flame = [255, 190, 60];
export const ember = [240, 90, 24];
export const smoke = [44, 42, 42];
export const nanolathe = [90, 250, 140];
export const steam = [226, 230, 234];

/** @type {WeakMap<Colour, ImageBitmap>} */
const spots = new WeakMap();

/** @param {Colour} colour */
function spotOf(colour) {
  const radius = 32;
  const canvas = new OffscreenCanvas(1, 1);
  const context = contextOf(canvas, 2 * radius, 2 * radius);
  const gradient = context.createRadialGradient(radius, radius, 0, radius, radius, radius);
  for (const [i, alpha] of [1, 0.92, 0.6, 0.2, 0].entries()) {
    gradient.addColorStop(i / 4, css(colour, alpha));
  }
  context.fillStyle = gradient;
  context.fillRect(0, 0, 2 * radius, 2 * radius);
  const spot = canvas.transferToImageBitmap();
  spots.set(colour, spot);
  return spot;
}

/**
 * Draws a round spot that fades towards its rim. Like the rest here, it leaves the context's alpha changed.
 * @param {Context} context
 * @param {Colour} colour a constant, since its spot is cached
 * @param {Pixel} at
 * @param {number} radius
 * @param {number} alpha
 */
export function glow(context, colour, { left, top }, radius, alpha) {
  if (alpha > 0.02 && radius > 0.5) {
    context.globalAlpha = Math.min(alpha, 1);
    context.drawImage(spots.get(colour) ?? spotOf(colour), left - radius, top - radius, 2 * radius, 2 * radius);
  }
}

/**
 * @param {Context} context
 * @param {Colour} colour
 * @param {Pixel} from
 * @param {Pixel} to
 * @param {number} width
 * @param {number} alpha
 */
export function streak(context, colour, from, to, width, alpha) {
  context.beginPath();
  context.moveTo(from.left, from.top);
  context.lineTo(to.left, to.top);
  stroke(context, colour, width, alpha);
}

/**
 * @param {Context} context
 * @param {Colour} colour
 * @param {Pixel} at
 * @param {number} radius
 * @param {number} width
 * @param {number} alpha
 */
export function ring(context, colour, at, radius, width, alpha) {
  context.beginPath();
  context.arc(at.left, at.top, radius, 0, 2 * Math.PI);
  stroke(context, colour, width, alpha);
}

/**
 * @param {Context} context
 * @param {Colour} colour
 * @param {number} width
 * @param {number} alpha
 */
function stroke(context, colour, width, alpha) {
  if (alpha > 0.02) {
    context.globalAlpha = Math.min(alpha, 1);
    context.strokeStyle = css(colour);
    context.lineWidth = width;
    context.lineCap = width > 2 ? "round" : "butt";
    context.stroke();
  }
}

/**
 * Returns a pixel that is some way from another.
 * @param {Pixel} from
 * @param {import("./index.js").Place} way
 * @param {number} times
 * @param {number} [rise] in pixels, up the screen
 */
export const along = (from, way, times, rise = 0) => ({
  left: from.left + way.x * times,
  top: from.top + way.z * times - rise,
});
