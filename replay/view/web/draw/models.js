// Gives each unit type the solids that it is drawn with, and says how each is painted.

import { black, blend, white } from "./palette.js";
import { solidOf } from "./solids.js";

/** @import {UnitType} from "./view.js" */
/** @import {Colour} from "./index.js" */
/** @import {Paint} from "./solids.js" */

/**
 * @typedef {object} Part
 * @property {number} id unique within a game
 * @property {number} piece whose matrix it follows, or -1 for the unit's own heading
 * @property {number[]} center in the piece's space
 * @property {number[]} rest where its middle is in the unit's space, before any script has run
 * @property {import("./solids.js").Solid} solid
 * @property {keyof typeof finishes} finish
 */

/**
 * @typedef {object} Model
 * @property {Part[]} parts those that tell most come first
 * @property {number} radius of its bulk
 * @property {number} reach of all its parts
 * @property {number} height
 */

const steel = [176, 184, 194];
const gunmetal = [74, 80, 90];

/** How a part is painted, given its side's colour. @satisfies {Record<string, (side: Colour) => Paint>} */
export const finishes = {
  hull: (side) => ({ body: side, panel: blend(side, black, 0.2) }),
  wall: (side) => ({ body: blend([138, 146, 156], side, 0.06), panel: blend(side, black, 0.15) }),
  armour: (side) => ({ body: blend(steel, white, 0.3), panel: side }),
  trim: (side) => ({ body: side }),
  steel: () => ({ body: steel }),
  dark: () => ({ body: gunmetal }),
  glass: (side) => ({ body: blend(side, black, 0.15), panel: [38, 48, 76] }),
};

const underneath = /tread|track|wheel|tire|foot|feet|pad/;

/** @type {[RegExp, Part["finish"]][]} */
const finishByName = [
  [underneath, "dark"],
  [/exhaust|vent/, "dark"],
  [/glass|panel|cockpit|canopy/, "glass"],
  [/barrel|leg|thigh|pipe/, "steel"],
  [/wing|fin|door|trim|shoulder|rotor|blade|fan/, "trim"],
];

/** Models have pieces that stand for a flash or a glow, and which scripts show for a moment. */
const light = /flare|flash|glow|wake|thrust/;

/** The cuts of a part whose own are unknown. */
const plainCuts = [0.14, 0.14, 0.14, 0.14, 0, 0, 0, 0];

/**
 * @param {UnitType[]} types
 * @returns {Model[]}
 */
export function modelsOf(types) {
  let parts = 0;
  return types.map((type) => {
    const boxes = boxesOf(type).sort((a, b) => weightOf(b) - weightOf(a));
    const reachOf = (/** @type {Box} */ { size, center, origin }, /** @type {number} */ axis) =>
      Math.abs(origin[axis] + center[axis]) + size[axis] / 2;
    const radiusOf = (/** @type {Box[]} */ some) =>
      Math.max(...some.flatMap((box) => [reachOf(box, 0), reachOf(box, 2)]));
    return {
      radius: radiusOf(boxes.filter((box) => areaOf(box) >= 0.5 * areaOf(boxes[0]))),
      reach: radiusOf(boxes),
      height: Math.max(...boxes.map((box) => reachOf(box, 1))),
      parts: boxes.map((box, rank) => ({
        id: parts++,
        piece: box.piece,
        center: box.center,
        rest: box.center.map((length, axis) => length + box.origin[axis]),
        solid: solidOf(
          box.size.map((length) => Math.max(length, 0.6)),
          box.cuts,
        ),
        finish: finishOf(type, box, rank, areaOf(box) / areaOf(boxes[0])),
      })),
    };
  });
}

/** @typedef {{name: string, piece: number, origin: number[], center: number[], size: number[], cuts: number[]}} Box */

/** @param {Box} box */
const areaOf = ({ size: [width, height, depth] }) => width * depth + 0.3 * height * Math.max(width, depth);

/**
 * Returns how much a box tells of its unit. What lies under the rest tells less than its size would say.
 * @param {Box} box
 */
const weightOf = (box) => areaOf(box) * (underneath.test(box.name) ? 0.25 : 1);

/**
 * @param {UnitType} type
 * @returns {Box[]}
 */
function boxesOf(type) {
  /** @type {Box[]} */
  const pieces = [];
  for (const piece of type.pieces) {
    const origin = piece.offset.map((length, axis) => length + (pieces[piece.parent]?.origin[axis] ?? 0));
    pieces.push({ ...piece, piece: pieces.length, origin });
  }
  const isPlate = (/** @type {Box} */ box) => box.piece === 0 && box.size[1] === 0;
  const boxes = pieces.filter((box) => areaOf(box) > 0 && !light.test(box.name) && !isPlate(box));
  const isStandIn = pieces.length === 1 && pieces[0].size[0] === type.width && pieces[0].cuts.every((cut) => cut === 0);
  return boxes.length > 0 && !isStandIn ? boxes : guessBoxes(type, pieces);
}

/**
 * Makes up the boxes of a type that has no shapes or no model: a body that fits its footprint, and a turret
 * and barrels by their names.
 * @param {UnitType} type
 * @param {Box[]} pieces
 */
function guessBoxes(type, pieces) {
  const width = type.width * (type.mobile && !type.flies ? 0.62 : 0.86);
  const depth = type.depth * 0.86;
  const height = Math.min(width / 3, 12);
  const nose = type.flies ? 0.8 : type.mobile ? 0.3 : 0.14;
  const own = { piece: -1, origin: [0, 0, 0] };
  const cuts = [0.14, 0.14, nose, nose, 0, 0, 0, 0.15];
  /** @type {Box[]} */
  const boxes = [{ ...own, name: "", center: [0, height / 2, 0], size: [width, height, depth], cuts }];
  const turret = pieces.find(({ name }) => /turret|torso|head/.test(name));
  const cabin = { name: "", size: [width / 2, height, width / 2], cuts: [0.25, 0.25, 0.25, 0.25, 0.1, 0.1, 0.1, 0.1] };
  if (!type.factory) {
    boxes.push(
      turret ? { ...turret, ...cabin, center: [0, height / 2, 0] } : { ...own, ...cabin, center: [0, 1.5 * height, 0] },
    );
  }
  const barrels = pieces.filter(({ name }) => /barrel|cannon/.test(name));
  if (type.armed && !type.flies && barrels.length === 0) {
    const center = [0, 1.4 * height, 0.36 * depth];
    boxes.push({ ...own, name: "barrel", center, size: [2.5, 2.5, depth / 2], cuts: plainCuts });
  }
  return boxes.concat(
    barrels.map((piece) => ({ ...piece, center: [0, 1, depth / 6], size: [2.5, 2.5, depth / 2], cuts: plainCuts })),
  );
}

/**
 * @param {UnitType} type
 * @param {Box} box
 * @param {number} rank among the type's boxes, from 0 for the largest
 * @param {number} share of the largest box's area
 * @returns {Part["finish"]}
 */
function finishOf(type, { name, size }, rank, share) {
  if (rank === 0 && type.mobile) {
    return "hull";
  }
  const named = finishByName.find(([names]) => names.test(name));
  if (named) {
    return named[1];
  }
  if (!type.mobile && share > 0.95) {
    return "wall";
  }
  if (Math.max(size[0], size[2]) > 3 * Math.min(size[0], size[2])) {
    return share > 0.15 ? "trim" : "steel";
  }
  return share > 0.12 ? "armour" : "dark";
}
