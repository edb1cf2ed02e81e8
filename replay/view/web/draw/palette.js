// The colours of a picture.

/** @import {Colour, Palette} from "./index.js" */

/** @type {Palette} */
export const defaultPalette = {
  sides: [
    [58, 134, 240],
    [236, 84, 52],
    [60, 190, 110],
    [170, 110, 235],
    [50, 200, 212],
    [240, 190, 50],
    [236, 116, 190],
    [170, 200, 70],
  ],
  outside: [10, 13, 18],
  low: [84, 116, 68],
  high: [164, 152, 108],
  cliff: [118, 110, 98],
  beach: [200, 186, 140],
  shallow: [70, 142, 160],
  deep: [24, 62, 104],
  ore: [128, 140, 152],
  tree: [52, 104, 56],
  rock: [138, 134, 126],
  shot: [255, 244, 200],
  fog: [10, 13, 18],
};

export const white = [255, 255, 255];
export const black = [0, 0, 0];

/**
 * Returns a side's colour. Any number of sides beyond those of the palette get hues that are well apart.
 * @param {Colour[]} sides of a palette
 * @param {number} side
 * @returns {Colour}
 */
export function sideColour(sides, side) {
  const goldenAngle = 2.4;
  const channel = (/** @type {number} */ third) => 135 + 85 * Math.cos(side * goldenAngle - (third * 2 * Math.PI) / 3);
  return sides[side] ?? [0, 1, 2].map(channel).map(Math.round);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} share
 */
export const mix = (from, to, share) => from + (to - from) * share;

/**
 * @param {Colour} from
 * @param {Colour} to
 * @param {number} share
 */
export const blend = (from, to, share) => from.map((channel, i) => mix(channel, to[i], share));

/**
 * Returns a colour as a canvas or a style sheet takes it.
 * @param {Colour} colour
 */
export const css = ([red, green, blue], alpha = 1) => `rgb(${red | 0} ${green | 0} ${blue | 0} / ${alpha})`;
