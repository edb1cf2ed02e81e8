// Draws units, with their health and their streams of building, and radar blips.

import { along, glow, nanolathe, ring, streak } from "./glows.js";
import { css, sideColour, white } from "./palette.js";
import { coats, drawParts, fromLowest, levelOf, posed } from "./parts.js";
import { lean } from "./projection.js";
import { scatter, scatterPoint } from "./scatter.js";
import { shadowFall } from "./solids.js";
import { rowOf } from "./view.js";

/** @import {Scene} from "./scene.js" */

/** A unit with less radius than this, in pixels, is a square. One with less than `small` has no bar. */
const tiny = 3.5;
const small = 5.5;

/** About how many parts are drawn in all. In a crowd, each unit has only its largest. */
const partBudget = 2200;

const stun = [130, 220, 255];

/**
 * Returns the rows of the units on the screen, in the order in which they cover each other.
 * @param {Scene} scene
 */
export function unitsOnScreen({ view: { units }, projection, models }) {
  const rows = [];
  for (let row = 0; row < units.length; row++) {
    const { reach, height } = models[units.type[row]];
    const margin = (2 * reach + height / 2 + 60 * units.airborne[row]) * projection.zoom;
    if (!units.stowed[row] && projection.shows({ x: units.x[row], z: units.z[row] }, margin)) {
      rows.push(row);
    }
  }
  return rows.sort((a, b) => units.z[a] - units.z[b]);
}

/**
 * Returns a unit's layer: 0 for a structure, 1 for what moves on the surface, and 2 for what is above it.
 * @param {Scene} scene
 * @param {number} row
 */
export function layerOf({ view: { units }, game }, row) {
  return units.airborne[row] ? 2 : Number(game.units[units.type[row]].mobile);
}

/**
 * @param {Scene} scene
 * @param {number} row
 * @param {number} crowd how many units are on the screen
 */
export function drawUnit(scene, row, crowd) {
  const { context, projection, game, terrain } = scene;
  const { units, pieces } = scene.view;
  const model = scene.models[units.type[row]];
  const radius = model.radius * projection.zoom;
  const { left, top } = pixelOf(scene, row);
  if (radius < tiny) {
    const size = Math.max(Math.round(1.6 * radius), 3);
    context.fillStyle = css(sideColour(scene.palette.sides, units.side[row]));
    context.fillRect(Math.round(left - size / 2), Math.round(top - size / 2), size, size);
    return;
  }
  const most = Math.max(Math.floor(Math.min(partBudget / crowd, radius)), 2);
  const isMobile = game.units[units.type[row]].mobile;
  const isAboveGround = (/** @type {import("./parts.js").Placed} */ placed) => isMobile || levelOf(placed) > -1;
  const parts = posed(model, units, row, pieces, most).filter(isAboveGround);
  if (units.airborne[row]) {
    const surface = Math.max(terrain.heightAt(units.x[row], units.z[row]), game.map.seaLevel);
    const fall = along({ left, top }, shadowFall, 0.6 * Math.min(units.y[row] - surface, 120) * projection.zoom);
    drawParts(scene, parts.slice(0, 3), coats.shadow, fall.left, fall.top);
  }
  fromLowest(parts);
  const built = units.built[row];
  if (built < 1) {
    context.globalAlpha = 0.3 + 0.08 * Math.sin(scene.tick / 4);
    drawParts(scene, parts, coats.frame, left, top);
  }
  const isSubmerged = units.y[row] + model.height < game.map.seaLevel;
  context.globalAlpha = built ** 2 * (units.cloaked[row] || isSubmerged ? 0.45 : 1);
  drawParts(scene, parts, units.side[row], left, top);
  for (let spark = 0; spark < 3 * units.stunned[row]; spark++) {
    const seed = units.id[row] + Math.floor(scene.tick / 3);
    const [from, to] = [0, 3].map((end) => along({ left, top }, scatterPoint(seed, spark + end), radius));
    streak(context, stun, from, to, 1, 0.9);
  }
  context.globalAlpha = 1;
}

/**
 * @param {Scene} scene
 * @param {number} row
 */
const pixelOf = ({ projection, view: { units } }, row) => ({
  left: projection.left(units.x[row]),
  top: projection.top(units.z[row]),
});

/**
 * Draws the stream from each builder to what it works on.
 * @param {Scene} scene
 * @param {number[]} rows
 */
export function drawStreams(scene, rows) {
  const { context, models, tick } = scene;
  const { units } = scene.view;
  const { zoom } = scene.projection;
  for (const row of rows) {
    const job = units.job[row] ? rowOf(units, units.job[row]) : -1;
    if (job < 0) {
      continue;
    }
    const from = pixelOf(scene, row);
    from.top -= lean * 0.8 * models[units.type[row]].height * zoom;
    for (let mote = 0; mote < (scene.isCrowded ? 8 : 36); mote++) {
      const flights = tick / 14 + scatter(units.id[row], mote);
      const spread = 0.7 * models[units.type[job]].radius * zoom;
      const to = along(pixelOf(scene, job), scatterPoint(Math.floor(flights), mote), spread);
      const at = along(from, { x: to.left - from.left, z: to.top - from.top }, flights % 1);
      glow(context, nanolathe, at, 1.2 + 1.2 * zoom, 0.9);
    }
    glow(context, nanolathe, from, 5 * zoom, 0.8);
  }
  context.globalAlpha = 1;
}

/**
 * Draws a bar under each unit that is hurt or unfinished.
 * @param {Scene} scene
 * @param {number[]} rows
 */
export function drawBars(scene, rows) {
  const { context, models, game } = scene;
  const { units } = scene.view;
  for (const row of rows) {
    const radius = models[units.type[row]].radius * scene.projection.zoom;
    const isFrame = units.built[row] < 1;
    const share = isFrame ? units.built[row] : Math.max(units.health[row] / game.units[units.type[row]].health, 0);
    if (share >= 1 || radius < small) {
      continue;
    }
    const at = pixelOf(scene, row);
    const half = Math.round(Math.min(0.8 * radius, 30));
    const left = Math.round(at.left) - half;
    const top = Math.round(at.top + radius) + 2;
    const height = radius > 14 ? 3 : 2;
    context.fillStyle = "#0a0d12b0";
    context.fillRect(left - 1, top - 1, 2 * half + 2, height + 2);
    context.fillStyle = isFrame ? "#7fd8ff" : share > 2 / 3 ? "#5fdc6a" : share > 1 / 3 ? "#f2cc40" : "#f4513c";
    context.fillRect(left, top, Math.ceil(2 * half * share), height);
  }
}

/** @param {Scene} scene */
export function drawBlips({ context, projection, palette, tick, view: { blips } }) {
  for (let row = 0; row < blips.length; row++) {
    const at = { left: projection.left(blips.x[row]), top: projection.top(blips.z[row]) };
    const colour = sideColour(palette.sides, blips.side[row]);
    const pulse = (tick / 40 + scatter(blips.id[row], 0)) % 1;
    const radius = Math.min(2 + 3 * projection.zoom, 6);
    if (projection.shows({ x: blips.x[row], z: blips.z[row] }, 3 * radius)) {
      ring(context, colour, at, radius * (1 + 1.6 * pulse), 1, 0.8 * (1 - pulse));
      ring(context, colour, at, radius / 2, radius, 0.9);
    }
  }
  context.globalAlpha = 1;
}

/**
 * Draws a ring on the ground under a unit.
 * @param {Scene} scene
 * @param {number} row
 */
export function drawSelected(scene, row) {
  const radius = 1.25 * scene.models[scene.view.units.type[row]].radius * scene.projection.zoom + 3;
  ring(scene.context, white, pixelOf(scene, row), radius, 1.5, 0.85);
  scene.context.globalAlpha = 1;
}

/**
 * Returns the id of the unit or the blip at a pixel, or 0. Of several, it takes the one whose middle is nearest.
 * @param {Scene} scene
 * @param {number} left
 * @param {number} top
 */
export function idAt({ view: { units, blips }, projection, models }, left, top) {
  const leastReach = 9;
  const best = { id: 0, distance: Number.POSITIVE_INFINITY };
  for (const table of [units, blips]) {
    for (let row = 0; row < table.length; row++) {
      const radius = table === units ? models[units.type[row]].radius * projection.zoom : 0;
      const distance = Math.hypot(projection.left(table.x[row]) - left, projection.top(table.z[row]) - top);
      if (distance <= Math.max(1.25 * radius, leastReach) && distance < best.distance) {
        Object.assign(best, { id: table.id[row], distance });
      }
    }
  }
  return best.id;
}
