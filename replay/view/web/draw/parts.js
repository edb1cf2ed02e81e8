// Puts the parts of a model in their places, and stamps them from the lowest up.

import { nanolathe } from "./glows.js";
import { finishes } from "./models.js";
import { blend, sideColour } from "./palette.js";
import { lean } from "./projection.js";
import { axesOf, drawSolid, turn } from "./solids.js";

/** @import {Model, Part} from "./models.js" */
/** @import {Scene} from "./scene.js" */

/**
 * @typedef {object} Placed a part in some pose
 * @property {Part} part
 * @property {ArrayLike<number>} axes
 * @property {number[]} middle from the unit's position
 */

/** A part is painted in a side's colour, given by the side's number, or in one of these ways. */
export const coats = { shadow: -1, charred: -2, frame: -3 };

const mostCoats = 32;

const soot = [68, 62, 58];

/**
 * Returns a model's parts as they are before any script has run.
 * @param {Model} model
 * @param {number} heading
 * @returns {Placed[]}
 */
export function atRest(model, heading) {
  const axes = axesOf(heading);
  return model.parts.map((part) => ({ part, axes, middle: turn(axes, part.rest) }));
}

/**
 * Returns the parts of a unit that are not hidden.
 * @param {Model} model
 * @param {import("./view.js").Units} units
 * @param {number} row
 * @param {import("./view.js").Pieces} pieces
 * @param {number} most how many, at most, from the largest down
 */
export function posed(model, units, row, pieces, most) {
  /** @type {Placed[]} */
  const placed = [];
  for (const part of model.parts) {
    const piece = units.firstPiece[row] + part.piece;
    if (part.piece < 0) {
      const axes = axesOf(units.heading[row]);
      placed.push({ part, axes, middle: turn(axes, part.rest) });
    } else if (!pieces.hidden[piece]) {
      const matrix = pieces.matrix.subarray(12 * piece, 12 * piece + 12);
      const middle = turn(matrix, part.center);
      middle[0] += matrix[9] - units.x[row];
      middle[1] += matrix[10] - units.y[row];
      middle[2] += matrix[11] - units.z[row];
      placed.push({ part, axes: matrix, middle });
    }
    if (placed.length === most) {
      break;
    }
  }
  return placed;
}

/**
 * Returns the height that decides which part covers another: mostly that of its top.
 * @param {Placed} placed
 */
export function levelOf({ part, axes, middle }) {
  const { size } = part.solid;
  return middle[1] + 0.4 * (Math.abs(axes[1]) * size[0] + Math.abs(axes[4]) * size[1] + Math.abs(axes[7]) * size[2]);
}

/** @param {Placed[]} parts are sorted in place */
export const fromLowest = (parts) => parts.sort((a, b) => levelOf(a) - levelOf(b));

/**
 * @param {import("./index.js").Palette} palette
 * @param {Part} part
 * @param {number} coat
 * @returns {import("./solids.js").Paint | null}
 */
function paintOf(palette, part, coat) {
  const finish = finishes[part.finish];
  switch (coat) {
    case coats.shadow:
      return null;
    case coats.charred:
      return { body: blend(finish(soot).body, soot, 0.7), panel: blend(soot, [96, 56, 30], 0.5) };
    case coats.frame:
      return { body: nanolathe, panel: blend(nanolathe, soot, 0.6) };
    default:
      return finish(sideColour(palette.sides, coat));
  }
}

/**
 * Draws some parts in their order.
 * @param {Scene} scene
 * @param {Placed[]} parts
 * @param {number} coat
 * @param {number} left of the unit's position
 * @param {number} top
 */
export function drawParts({ context, projection: { zoom }, sprites, palette, isCrowded }, parts, coat, left, top) {
  for (const { part, axes, middle } of parts) {
    const radius = part.solid.radius * zoom;
    // Poses share a sprite if their axes round to the same steps. A larger part needs finer ones.
    const steps = Math.min(Math.ceil(radius * (isCrowded ? 0.4 : 0.8)) + 2, 63);
    let pose = steps;
    for (let i = 0; i < 9; i++) {
      pose = (Math.imul(pose, 0x01000193) + Math.round(axes[i] * steps)) | 0;
    }
    const figure = {
      key: (part.id * mostCoats + coat - coats.frame) * 2 ** 31 + (pose & (2 ** 31 - 1)),
      left: sprites.snap(left) + middle[0] * zoom,
      top: sprites.snap(top) + (middle[2] - lean * middle[1]) * zoom,
      radius: radius * 1.1 + (0.5 * part.solid.size[1] + 1) * zoom + 1,
    };
    sprites.stamp(context, figure, (context) => {
      const rounded = Array.from({ length: 9 }, (_, i) => Math.round(axes[i] * steps) / steps);
      drawSolid(context, part.solid, rounded, zoom, paintOf(palette, part, coat));
    });
  }
}

/**
 * Draws some parts round the origin, without sprites.
 * @param {import("./sprites.js").Context} context
 * @param {import("./index.js").Palette} palette
 * @param {Placed[]} parts
 * @param {number} coat
 * @param {number} zoom
 */
export function drawPlaced(context, palette, parts, coat, zoom) {
  for (const { part, axes, middle } of parts) {
    context.save();
    context.translate(middle[0] * zoom, (middle[2] - lean * middle[1]) * zoom);
    drawSolid(context, part.solid, Array.from(axes), zoom, paintOf(palette, part, coat));
    context.restore();
  }
}
