// Draws a solid: a box with cut corners and a bevelled top, turned any way, lit, and with its shadow.

import { black, blend, css, mix, white } from "./palette.js";
import { lean } from "./projection.js";

/** @import {Colour} from "./index.js" */
/** @import {Context} from "./sprites.js" */
/** @typedef {number[]} Point x, y and z */

/**
 * @typedef {object} Solid its points are measured from its middle
 * @property {Point} size
 * @property {Point[][]} faces the first is its top
 * @property {number} radius
 */

/** @typedef {{body: Colour, panel?: Colour}} Paint the panel is in the middle of the top */

/** Towards the sun, which is in the north-west. */
const sun = [-0.5, 0.78, -0.38];

/** How far east and south a shadow falls, for each world unit of height. */
export const shadowFall = { x: 0.5, z: 0.3 };

export const shadow = "rgb(6 10 20 / 0.3)";

/**
 * @param {Point} size
 * @param {number[]} cuts see PieceType
 * @returns {Solid}
 */
export function solidOf(size, cuts) {
  const [width, height, depth] = size;
  const bevel = Math.min(0.14 * Math.min(width, depth), 0.45 * height, 2.5);
  const corners = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ];
  const outline = corners.flatMap(([x, z], i) => {
    const cut = Math.max(cuts[i], 0.06);
    // Two cuts that meet share an edge in proportion.
    const along = (/** @type {number} */ other) => 1 - (2 * cut) / Math.max(cut + cuts[other], 1);
    const ends = [
      [x, z * along(3 - i)],
      [x * along(i ^ 1), z],
    ];
    return x === z ? ends : ends.reverse();
  });
  const [left, right, back, front] = cuts.slice(4).map((cut) => 0.75 * cut);
  const drop = Math.max(bevel, 1.6 * height * Math.min(Math.max(left, right, back, front), 0.5));
  const ring = (/** @type {number} */ y) => outline.map(([x, z]) => [(x * width) / 2, y, (z * depth) / 2]);
  const bottom = ring(-height / 2);
  const shoulder = ring(height / 2 - drop);
  const top = outline.map(([x, z]) => [
    (width / 2 - bevel) * mix(2 * left - 1, 1 - 2 * right, (x + 1) / 2),
    height / 2,
    (depth / 2 - bevel) * mix(2 * back - 1, 1 - 2 * front, (z + 1) / 2),
  ]);
  const faces = [top, [...bottom].reverse(), ...band(bottom, shoulder), ...band(shoulder, top)];
  return { size, faces, radius: Math.hypot(...size) / 2 };
}

/**
 * Returns the faces between two rings.
 * @param {Point[]} lower
 * @param {Point[]} upper
 */
function band(lower, upper) {
  return lower.map((_, i) => {
    const next = (i + 1) % lower.length;
    return [lower[i], lower[next], upper[next], upper[i]];
  });
}

/**
 * Returns the axes of an upright thing, in the order of a piece's matrix.
 * @param {number} heading
 */
export function axesOf(heading) {
  const [sin, cos] = [Math.sin(heading), Math.cos(heading)];
  return [cos, 0, -sin, 0, 1, 0, -sin, 0, -cos];
}

/**
 * @param {ArrayLike<number>} axes right, up and forward
 * @param {Point} point
 */
export const turn = (axes, [x, y, z]) => [
  axes[0] * x + axes[3] * y + axes[6] * z,
  axes[1] * x + axes[4] * y + axes[7] * z,
  axes[2] * x + axes[5] * y + axes[8] * z,
];

/**
 * Draws a solid round the origin. Its shadow falls just below its lowest point, so a turret shades its hull.
 * @param {Context} context
 * @param {Solid} solid
 * @param {number[]} axes
 * @param {number} zoom
 * @param {Paint | null} paint null for nothing but its outline, in the colour of a shadow
 */
export function drawSolid(context, solid, axes, zoom, paint) {
  const faces = solid.faces.map((face) => face.map((point) => turn(axes, point).map((length) => length * zoom)));
  const normals = faces.map(outwardNormal);
  const seen = faces.filter((_, i) => normals[i][1] + lean * normals[i][2] > 0);
  if (!paint) {
    fill(context, seen, shadow);
    return;
  }
  const floor = Math.min(...faces.flat().map(([, y]) => y)) - zoom;
  const cast = (/** @type {Point} */ [x, y, z]) => [
    x + shadowFall.x * (y - floor),
    floor,
    z + shadowFall.z * (y - floor),
  ];
  const sunlit = faces.filter((_, i) => normals[i][1] > shadowFall.x * normals[i][0] + shadowFall.z * normals[i][2]);
  const shadows = sunlit.map((face) => face.map(cast));
  fill(context, shadows, shadow);

  fill(context, seen, css(blend(paint.body, black, 0.3))); // shows through the seams between the faces
  context.strokeStyle = css(blend(paint.body, black, 0.78), 0.85);
  context.lineWidth = Math.min(0.6 + 0.6 * zoom, 2);
  context.lineJoin = "round";
  context.stroke();
  context.fill();
  for (const face of seen) {
    fill(context, [face], lit(paint.body, normals[faces.indexOf(face)]));
  }
  if (paint.panel && seen[0] === faces[0]) {
    const middle = faces[0].reduce((mean, point, i) => blend(mean, point, 1 / (i + 1)));
    fill(context, [faces[0].map((point) => blend(point, middle, 0.36))], lit(paint.panel, normals[0]));
  }
}

/**
 * Returns a face's normal, by Newell's method. It points away from the solid's middle, even if the axes are mirrored.
 * @param {Point[]} face
 */
function outwardNormal(face) {
  const normal = [0, 0, 0];
  face.forEach((a, i) => {
    const b = face[(i + 1) % face.length];
    normal[0] += (a[1] - b[1]) * (a[2] + b[2]);
    normal[1] += (a[2] - b[2]) * (a[0] + b[0]);
    normal[2] += (a[0] - b[0]) * (a[1] + b[1]);
  });
  const length = Math.hypot(...normal) * Math.sign(dot(normal, face[0])) || 1;
  return normal.map((part) => part / length);
}

/**
 * @param {Point} a
 * @param {Point} b
 */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * Returns the colour of a face. A level one has the plain colour.
 * @param {Colour} colour
 * @param {Point} normal
 */
function lit(colour, normal) {
  const gain = dot(normal, sun) - sun[1];
  return css(gain > 0 ? blend(colour, white, 1.9 * gain) : blend(colour, black, Math.min(-0.42 * gain, 0.6)));
}

/**
 * @param {Context} context
 * @param {Point[][]} faces
 * @param {string} style
 */
function fill(context, faces, style) {
  context.beginPath();
  for (const face of faces) {
    context.moveTo(face[0][0], face[0][2] - lean * face[0][1]);
    for (const [x, y, z] of face.slice(1)) {
      context.lineTo(x, z - lean * y);
    }
    context.closePath();
  }
  context.fillStyle = style;
  context.fill();
}
