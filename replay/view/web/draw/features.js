// Draws wrecks, trees, rocks and vents.

import { along, ember, flame, glow, smoke, steam } from "./glows.js";
import { black, blend, css, white } from "./palette.js";
import { atRest, coats, drawPlaced, fromLowest } from "./parts.js";
import { lean } from "./projection.js";
import { scatter, scatterPoint } from "./scatter.js";
import { axesOf, drawSolid, shadow, shadowFall, solidOf } from "./solids.js";

/** @import {Scene} from "./scene.js" */
/** @import {Context} from "./sprites.js" */
/** @import {Colour} from "./index.js" */

/** Each type of feature has so many looks. */
const variants = 6;

const origin = { left: 0, top: 0 };
const scrap = [104, 96, 88];

/** @param {Scene} scene */
export function drawFeatures(scene) {
  const { context, projection, palette, game, sprites } = scene;
  const { features } = scene.view;
  const { zoom } = projection;
  for (let row = 0; row < features.length; row++) {
    const type = game.features[features.type[row]];
    const radius = Math.max(type.width, type.depth, 16) / 2;
    if (!projection.shows({ x: features.x[row], z: features.z[row] }, 3 * radius * zoom)) {
      continue;
    }
    const at = { left: projection.left(features.x[row]), top: projection.top(features.z[row]) };
    const id = features.id[row];
    const variant = Math.floor(variants * scatter(id, 0));
    const isSunk = scene.terrain.heightAt(features.x[row], features.z[row]) < game.map.seaLevel;
    context.globalAlpha = isSunk ? 0.4 : 1;
    if (features.remains[row] >= 0 && radius * zoom > 3) {
      drawWreck(scene, features.remains[row], variant, at);
      continue;
    }
    const height = Math.min(type.height, 1.4 * radius);
    const figure = { ...at, key: `${features.type[row]} ${variant}`, radius: (1.5 * radius + height) * zoom };
    sprites.stamp(context, figure, (context) => {
      if (type.geothermal) {
        drawStones(context, blend(palette.rock, black, 0.3), variant, radius, 2, zoom);
        glow(context, smoke, origin, 0.9 * radius * zoom, 1);
        glow(context, ember, origin, 0.45 * radius * zoom, 1);
        context.globalAlpha = 1;
      } else if (type.flammable) {
        drawTree(context, palette.tree, variant, 1.2 * radius * zoom, height * zoom);
      } else {
        drawStones(context, /heap|dead|wreck/i.test(type.name) ? scrap : palette.rock, variant, radius, height, zoom);
      }
    });
    if (type.geothermal || features.burning[row]) {
      drawPlume(scene, id, at, radius * zoom, features.burning[row] === 1);
    }
  }
  context.globalAlpha = 1;
}

/**
 * Draws a unit type's largest parts, charred and knocked askew.
 * @param {Scene} scene
 * @param {number} type
 * @param {number} variant
 * @param {import("./glows.js").Pixel} at
 */
function drawWreck(scene, type, variant, at) {
  const model = scene.models[type];
  const heading = scene.game.units[type].mobile ? 0.4 + variant : Math.PI;
  const { zoom } = scene.projection;
  const figure = { ...at, key: `wreck ${type} ${variant}`, radius: (2 * model.reach + model.height / 2) * zoom };
  scene.sprites.stamp(scene.context, figure, (context) => {
    glow(context, smoke, origin, 1.7 * model.radius * zoom, 0.45);
    context.globalAlpha = 1;
    const parts = atRest(model, heading).slice(0, 6);
    for (const [i, placed] of parts.entries()) {
      placed.axes = axesOf(heading + Math.min(i, 2) * 0.5 * (scatter(variant, i) - 0.5));
      placed.middle[1] *= 0.7;
    }
    drawPlaced(context, scene.palette, fromLowest(parts), coats.charred, zoom);
  });
}

/**
 * @param {Context} context
 * @param {Colour} colour
 * @param {number} variant
 * @param {number} radius in pixels
 * @param {number} height in pixels
 */
function drawTree(context, colour, variant, radius, height) {
  /** @type {(style: string, at: import("./glows.js").Pixel, size: number) => void} */
  const crown = (style, at, size) => {
    context.beginPath();
    for (let lobe = 0; lobe < 7; lobe++) {
      const angle = variant + 0.9 * lobe;
      const { left, top } = along(at, { x: Math.cos(angle), z: Math.sin(angle) }, 0.52 * size);
      context.moveTo(left, top);
      context.arc(left, top, size * (0.42 + 0.2 * scatter(variant, lobe)), 0, 2 * Math.PI);
    }
    context.fillStyle = style;
    context.fill();
  };
  const size = radius * (0.85 + 0.3 * scatter(variant, 9));
  const leaves = blend(colour, [150, 160, 60], 0.25 * scatter(variant, 8));
  crown(shadow, along(origin, shadowFall, height), size);
  for (const [tier, tone] of [blend(leaves, black, 0.4), leaves, blend(leaves, white, 0.16)].entries()) {
    const at = along(origin, shadowFall, -0.25 * tier * size, lean * height * (0.3 + 0.15 * tier));
    crown(css(tone), at, size * (1 - 0.27 * tier));
  }
}

/**
 * Draws a boulder with stones round it, or only the stones if it is low.
 * @param {Context} context
 * @param {Colour} colour
 * @param {number} variant
 * @param {number} radius in world units
 * @param {number} height
 * @param {number} zoom
 */
function drawStones(context, colour, variant, radius, height, zoom) {
  for (let stone = 6; stone >= 0; stone--) {
    const isBoulder = stone === 0 && height > 6;
    const side = radius * (isBoulder ? 1.5 : 0.25 + 0.25 * scatter(variant, stone + 20));
    const cuts = Array.from({ length: 8 }, (_, i) => (i < 4 ? 0.4 : 0.25) * (0.4 + scatter(variant + stone, i)));
    const { x, z } = scatterPoint(variant, stone);
    const reach = isBoulder ? 0 : radius * zoom;
    const solid = solidOf([side, isBoulder ? 0.7 * height : side / 2, 0.85 * side], cuts);
    context.save();
    context.translate(x * reach, z * reach);
    drawSolid(context, solid, axesOf(variant + stone), zoom, { body: colour });
    context.restore();
  }
}

/**
 * Draws the steam of a vent, or the flames and smoke of a fire.
 * @param {Scene} scene
 * @param {number} id
 * @param {import("./glows.js").Pixel} at
 * @param {number} radius in pixels
 * @param {boolean} isFire
 */
function drawPlume({ context, tick }, id, at, radius, isFire) {
  for (let puff = 0; puff < 5; puff++) {
    const age = (tick / 50 + puff / 5 + scatter(id, 1)) % 1;
    const drifted = along(at, { x: 1, z: -2.2 }, age * radius);
    glow(context, isFire ? smoke : steam, drifted, radius * (0.4 + age), 2 * age * (1 - age));
    if (isFire) {
      const tongue = along(at, scatterPoint(id + Math.floor(tick / 3), puff), 0.6 * radius, 0.4 * radius);
      glow(context, puff < 3 ? ember : flame, tongue, radius * (0.8 - 0.1 * puff), 0.8);
    }
  }
  context.globalAlpha = 1;
}
