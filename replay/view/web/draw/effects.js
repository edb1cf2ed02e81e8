// Keeps the effects of the last ticks, and draws each as it is at its age.

import { along, ember, flame, flash, glow, ring, smoke, steam, streak } from "./glows.js";
import { coats, drawParts, posed } from "./parts.js";
import { lean } from "./projection.js";
import { scatter, scatterPoint } from "./scatter.js";
import { calibreOf, liftOf, rayOf } from "./shots.js";
import { axesOf } from "./solids.js";

/** @import {Scene} from "./scene.js" */
/** @import {Pixel} from "./glows.js" */
/** @import {EffectKind, View, WeaponType} from "./view.js" */

/** No effect shows for more ticks than this. */
export const effectTicks = 40;

/**
 * @typedef {object} Effect
 * @property {EffectKind} kind
 * @property {number} tick
 * @property {number} x
 * @property {number} z where it is drawn, which is north of its place if it is in the air
 * @property {import("./index.js").Place} to likewise
 * @property {number} seed
 * @property {number} shot
 * @property {number} value
 * @property {boolean} isWet whether it is on or under water
 * @property {WeaponType | undefined} weapon
 * @property {number} radius of the weapon's blast, or of the unit that dies
 * @property {import("./parts.js").Placed[]} parts that fly off
 */

/**
 * Returns a view's effects, in a form that outlasts the view.
 * @param {View} view
 * @param {Pick<Scene, "game" | "models" | "terrain">} world
 * @returns {Effect[]}
 */
export function effectsOf({ effects, dead, pieces, tick }, { game, models, terrain }) {
  return Array.from({ length: effects.length }, (_, row) => {
    const [x, y, z] = [effects.x[row], effects.y[row], effects.z[row]];
    const [toX, toY, toZ] = [effects.toX[row], effects.toY[row], effects.toZ[row]];
    const kind = game.effectKinds[effects.kind[row]];
    const weapon = game.weapons[effects.weapon[row]];
    const value = effects.value[row];
    const model = kind === "death" ? models[dead.type[value]] : undefined;
    const lift = liftOf(terrain, x, y, z);
    return {
      kind,
      tick,
      x,
      z: z - lift,
      to: { x: toX, z: toZ - (kind === "beam" ? liftOf(terrain, toX, toY, toZ) : lift) },
      seed: Math.round(31 * x + 8191 * z) + 131 * tick + effects.piece[row],
      shot: effects.shot[row],
      value,
      isWet: y <= game.map.seaLevel + 1 && terrain.heightAt(x, z) < game.map.seaLevel,
      weapon,
      radius: model?.radius ?? weapon?.radius ?? 0,
      parts: model ? posed(model, dead, value, pieces, 6) : [],
    };
  });
}

/** @typedef {(scene: Scene, effect: Effect, at: Pixel, age: number) => void} Draw the age goes from 0 to 1 */

/** For how many ticks each kind shows, and how. @type {Partial<Record<EffectKind, {ticks: number, draw: Draw}>>} */
const looks = {
  muzzle: { ticks: 4, draw: drawMuzzle },
  beam: { ticks: 4, draw: drawBeam },
  impact: { ticks: effectTicks, draw: drawImpact },
  fade: { ticks: 8, draw: drawFade },
  blast: { ticks: effectTicks, draw: drawImpact },
  death: { ticks: effectTicks, draw: drawDeath },
  debris: { ticks: 24, draw: drawDebris },
  sfx: { ticks: effectTicks, draw: drawSfx },
};

/**
 * @param {Scene} scene
 * @param {Effect[]} effects the oldest first
 */
export function drawEffects(scene, effects) {
  const { context, projection, tick } = scene;
  for (const effect of effects) {
    const look = looks[effect.kind];
    const age = look ? (tick - effect.tick + 1) / (look.ticks + 1) : 1;
    if (!look || age <= 0 || age >= 1) {
      continue;
    }
    if (effect.kind === "beam" || projection.shows(effect, (4 * effect.radius + 60) * projection.zoom)) {
      look.draw(scene, effect, { left: projection.left(effect.x), top: projection.top(effect.z) }, age);
    }
  }
  context.globalAlpha = 1;
}

/** Rises quickly from 0, and settles at 1. */
const burst = (/** @type {number} */ age) => 1 - (1 - Math.min(age, 1)) ** 3;

/** @type {Draw} */
function drawMuzzle({ context, projection: { zoom }, isCrowded }, { weapon, x, z, to }, at, age) {
  if (!weapon || weapon.flight === "falling") {
    return;
  }
  const size = (2.5 + 2 * calibreOf(weapon)) * zoom * (1 - age / 2);
  const length = Math.hypot(to.x - x, to.z - z) || 1;
  const way = { x: (to.x - x) / length, z: (to.z - z) / length };
  const isRay = weapon.laser || weapon.flight === "instant";
  const lobes = isRay ? 1 : 3;
  glow(context, isRay ? rayOf(weapon) : flame, along(at, way, 0.4 * size), 1.3 * size, 1.1 - age);
  for (let lobe = 0; lobe < lobes && !isCrowded; lobe++) {
    glow(context, flash, along(at, way, 0.65 * lobe * size), size * (0.7 - 0.17 * lobe), 1.4 - age);
  }
}

/** @type {Draw} */
function drawBeam({ context, projection }, { weapon, to }, at, age) {
  if (weapon) {
    const end = { left: projection.left(to.x), top: projection.top(to.z) };
    const width = Math.max(calibreOf(weapon) * projection.zoom, 1) * (1.2 - age);
    streak(context, rayOf(weapon), at, end, 3.5 * width, 0.25 * (1 - age));
    streak(context, rayOf(weapon), at, end, 1.4 * width, 1.1 - age);
    streak(context, flash, at, end, 0.5 * width, 1.2 - age);
    glow(context, rayOf(weapon), end, 4 * width, 1 - age);
  }
}

/** @type {Draw} */
function drawImpact(scene, { weapon, radius, seed, isWet }, at, age) {
  const { context } = scene;
  const { zoom } = scene.projection;
  const size = Math.max(radius, 3 + 2.5 * (weapon ? calibreOf(weapon) : 1)) * zoom;
  if (isWet) {
    drawSplash(scene, at, size, age);
  } else if (radius > 12 && !weapon?.paralyzer) {
    ring(context, flash, at, size * burst(4 * age), 1 + size / 30, 0.55 - 2.2 * age);
    drawFireball(scene, seed, at, Math.min(0.7 * radius, 14 + 0.35 * radius) * zoom, age);
  } else if (age < 0.25) {
    glow(context, weapon?.paralyzer ? rayOf(weapon) : flame, at, size * (0.5 + 3 * age), 1 - 6 * age);
    glow(context, flash, at, 0.5 * size, 1.2 - 12 * age);
    drawSparks(scene, seed, at, 2 * size, 4 * age, 4);
  }
}

/** @type {Draw} */
function drawFade({ context, projection }, _, at, age) {
  glow(context, steam, at, (2 + 4 * age) * projection.zoom, 0.3 * (1 - age));
}

/** @type {Draw} */
function drawDeath(scene, { radius, seed, parts, isWet }, at, age) {
  const { context } = scene;
  const size = radius * scene.projection.zoom;
  if (isWet) {
    drawSplash(scene, at, 2.5 * size, age);
  }
  drawFireball(scene, seed, at, 1.5 * size, age);
  const flight = 1.4 * age;
  for (const [i, { part, middle }] of (flight < 1 && size > 4 ? parts.slice(1) : []).entries()) {
    const way = scatterPoint(seed, i + 40);
    const place = (/** @type {number} */ time) => along(at, way, 4 * size * time, 6 * lean * size * time * (1 - time));
    const { left, top } = place(flight);
    glow(context, smoke, place(0.8 * flight), 0.4 * size, 0.4 * (1 - flight));
    glow(context, ember, place(0.93 * flight), 0.35 * size, 1 - flight);
    context.globalAlpha = Math.min(4 * (1 - flight), 1);
    const axes = axesOf(Math.round(24 * flight * way.x) / 2);
    drawParts(scene, [{ part, axes, middle }], coats.charred, left, top);
  }
}

/** @type {Draw} */
function drawDebris(scene, { seed }, at, age) {
  drawSparks(scene, seed, at, 44 * scene.projection.zoom, age, 5);
}

/** The numbers of emit-sfx. Those below `wake` are an aircraft's thrust, and those above `bubbles` a mod's own. */
const sfx = { wake: 2, lastWake: 5, whiteSmoke: 257, blackSmoke: 258, bubbles: 259 };

/** @type {Draw} */
function drawSfx({ context, projection: { zoom } }, { value, seed }, at, age) {
  if (value === sfx.whiteSmoke || value === sfx.blackSmoke) {
    const drifted = along(at, { x: 0.3 + 0.5 * scatter(seed, 0), z: -1 }, (6 + 26 * age) * zoom);
    glow(context, value === sfx.whiteSmoke ? steam : smoke, drifted, (4 + 9 * age) * zoom, 0.6 * (1 - age));
  } else if (value === sfx.bubbles || (value >= sfx.wake && value <= sfx.lastWake)) {
    glow(context, steam, at, (3 + 7 * age) * zoom, 0.3 * (1 - age));
  } else {
    glow(context, flame, at, 4 * zoom, 0.7 - 6 * age);
  }
}

/**
 * Draws a flash, then fire, then smoke.
 * @param {Scene} scene
 * @param {number} seed
 * @param {Pixel} at
 * @param {number} size its radius in pixels
 * @param {number} age
 */
function drawFireball(scene, seed, at, size, age) {
  const { context } = scene;
  const puffs = scene.isCrowded || size < 8 ? 2 : 6;
  const puffAt = (/** @type {number} */ puff, /** @type {number} */ spread) =>
    along(at, scatterPoint(seed, puff), spread * size * burst(2 * age), 0.7 * size * age);
  for (let puff = 0; puff < puffs; puff++) {
    glow(context, smoke, puffAt(puff, 0.85), size * (0.4 + 0.45 * age), Math.min(5 * age, 0.6) * (1 - age));
  }
  for (let puff = 0; puff < puffs; puff++) {
    glow(context, ember, puffAt(puff + 8, 0.7), size * (0.65 - 0.5 * age), 1.1 - 2.4 * age);
  }
  for (let puff = 0; puff < puffs; puff++) {
    glow(context, flame, puffAt(puff + 8, 0.55), size * (0.5 - 0.7 * age), 1.3 - 3.6 * age);
  }
  glow(context, flash, at, size * (0.8 - 2 * age), 1.3 - 6 * age);
  drawSparks(scene, seed, at, 2 * size, 2 * age, 8);
}

/**
 * @param {Scene} scene
 * @param {number} seed
 * @param {Pixel} at
 * @param {number} reach in pixels
 * @param {number} age
 * @param {number} count
 */
function drawSparks({ context, projection, isCrowded }, seed, at, reach, age, count) {
  for (let spark = 0; spark < count && age < 1 && !isCrowded; spark++) {
    const way = scatterPoint(seed, spark + 20);
    const [from, to] = [0.7 * age, age].map((time) => along(at, way, reach * burst(time)));
    streak(context, flame, from, to, Math.min(projection.zoom, 1.6), 1.3 * (1 - age));
  }
}

/**
 * @param {Scene} scene
 * @param {Pixel} at
 * @param {number} size its radius in pixels
 * @param {number} age
 */
function drawSplash({ context }, at, size, age) {
  ring(context, steam, at, size * burst(age), 1.5, 0.7 * (1 - age));
  ring(context, steam, at, 0.6 * size * age, 1, 0.6 * (1 - age));
  glow(context, steam, at, 0.5 * size * burst(4 * age), 1 - 2 * age);
}
