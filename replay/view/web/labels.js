// The labels on a map. They are drawn last, so that none covers another.

import { colour } from "./theme.js";

/** @typedef {{text: string, left: number, top: number, ink: string}} Label */

/** @type {Label[]} */
let waiting = [];

const lineHeight = 13;

/**
 * Adds a label. Where there is no room for all, the later ones count for more.
 * @param {string} text
 * @param {number} left of its middle
 * @param {number} top
 * @param {string} ink the name of a colour
 */
export function addLabel(text, left, top, ink) {
  waiting.push({ text, left, top, ink });
}

/**
 * Draws the labels so that they can be read on any ground. One moves up or down to find room, or is left out.
 * @param {CanvasRenderingContext2D} context
 */
export function drawLabels(context) {
  context.save();
  context.font = "600 11px system-ui, sans-serif";
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineWidth = 3.5;
  context.strokeStyle = colour("card");
  /** @type {{left: number, top: number, half: number}[]} */
  const drawn = [];
  for (const { text, left, top: wanted, ink } of waiting.reverse()) {
    const half = context.measureText(text).width / 2 + 2;
    const neighbours = drawn.filter((other) => Math.abs(other.left - left) < other.half + half);
    const tops = [0, 1, -1, 2, -2].map((lines) => wanted + lines * lineHeight);
    const top = tops.find((top) => neighbours.every((other) => Math.abs(other.top - top) >= lineHeight));
    if (top !== undefined) {
      drawn.push({ left, top, half });
      context.strokeText(text, left, top);
      context.fillStyle = colour(ink);
      context.fillText(text, left, top);
    }
  }
  context.restore();
  waiting = [];
}
