// Draws projectiles in flight, each kind in its own way.

import { along, ember, flame, flash, glow, smoke, steam, streak } from "./glows.js";
import { lean } from "./projection.js";
import { scatterPoint } from "./scatter.js";
import { shadowFall } from "./solids.js";

/** @import {Scene} from "./scene.js" */
/** @import {WeaponType} from "./view.js" */

const rays = { stun: [90, 200, 255], weak: [255, 70, 60], medium: [70, 255, 110], strong: [170, 120, 255] };

/**
 * Returns the colour of a beam or a bolt.
 * @param {WeaponType} weapon
 */
export function rayOf({ paralyzer, damage }) {
  if (paralyzer) {
    return rays.stun;
  }
  return damage < 100 ? rays.weak : damage < 600 ? rays.medium : rays.strong;
}

/**
 * Returns how thick a weapon's shots are, in world units.
 * @param {WeaponType} weapon
 */
export const calibreOf = (weapon) => Math.min(0.8 + Math.sqrt(Math.max(weapon.damage, 0)) / 10, 4);

/**
 * Returns how far north a point in the air is drawn. It is bounded, so that a high shot stays near its place.
 * @param {import("./ground.js").Terrain} terrain
 * @param {number} x
 * @param {number} y
 * @param {number} z
 */
export function liftOf(terrain, x, y, z) {
  return lean * Math.min(Math.max(y - Math.max(terrain.heightAt(x, z), terrain.map.seaLevel), 0), 36);
}

/**
 * @param {Scene} scene
 * @param {Map<number, number>} fired the tick of each recent shot's muzzle, by its id
 */
export function drawShots(scene, fired) {
  const { context, projection, terrain, game, tick } = scene;
  const { shots } = scene.view;
  const { zoom } = projection;
  for (let row = 0; row < shots.length; row++) {
    const [x, y, z] = [shots.x[row], shots.y[row], shots.z[row]];
    if (!projection.shows({ x, z }, 100 * zoom)) {
      continue;
    }
    const weapon = game.weapons[shots.weapon[row]];
    const lift = liftOf(terrain, x, y, z);
    const at = { left: projection.left(x), top: projection.top(z - lift) };
    const back = { x: -shots.velX[row] * zoom, z: -shots.velZ[row] * zoom };
    const speed = Math.hypot(back.x, back.z) || 1;
    const age = Math.max(tick - (fired.get(shots.id[row]) ?? Number.NEGATIVE_INFINITY), 0.3);
    const tail = (/** @type {number} */ ticks) => along(at, back, Math.min(ticks, age));
    const width = Math.max(calibreOf(weapon) * zoom, 1);
    if (y < game.map.seaLevel) {
      streak(context, steam, at, tail(8), 1.5 * width, 0.2);
      streak(context, smoke, at, along(at, back, (4 * width) / speed), width, 0.6);
    } else if (scene.isCrowded && weapon.flight !== "propelled") {
      streak(context, weapon.laser ? rayOf(weapon) : scene.palette.shot, at, tail(1), width, 1);
    } else if (weapon.laser) {
      streak(context, rayOf(weapon), at, tail(1.5), 2.4 * width, 0.5);
      streak(context, flash, at, tail(1.2), 0.7 * width, 1);
    } else if (weapon.flight === "propelled") {
      const puffs = scene.isCrowded ? 6 : 24;
      const gap = Math.min((2.4 * width) / speed, 0.6); // in ticks
      for (let puff = 1; puff < Math.min(age / gap, puffs); puff++) {
        const share = puff / puffs;
        const drifted = along(tail(puff * gap), scatterPoint(shots.id[row], puff), 1.5 * share * width);
        glow(context, steam, drifted, width * (1.8 + 2.4 * share), 0.45 * (1 - share));
      }
      const nozzle = along(at, back, (4 * width) / speed);
      glow(context, ember, along(nozzle, back, width / speed), 2.6 * width, 0.8);
      glow(context, flash, nozzle, 1.4 * width, 1);
      streak(context, scene.palette.shot, at, nozzle, width, 1);
    } else if (weapon.flight === "straight") {
      streak(context, flame, at, tail(1.4), 1.2 * width, 0.6);
      streak(context, scene.palette.shot, at, tail(0.6), width, 1);
    } else {
      glow(context, smoke, along(at, shadowFall, (lift / lean) * zoom, -lift * zoom), 1.4 * width, 0.35);
      streak(context, steam, at, tail(4), width, 0.25);
      glow(context, weapon.flight === "falling" ? smoke : flame, at, 2 * width, 0.8);
      streak(context, scene.palette.shot, at, along(at, back, width / speed), 1.2 * width, 1);
    }
  }
  context.globalAlpha = 1;
}
