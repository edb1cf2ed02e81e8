// The entry of kbot-replay/draw, which index.d.ts describes. The files of this folder import nothing from outside it.

import { Backdrop } from "./backdrop.js";
import { drawEffects, effectsOf, effectTicks } from "./effects.js";
import { drawFeatures } from "./features.js";
import { modelsOf } from "./models.js";
import { defaultPalette } from "./palette.js";
import { atRest, drawParts, drawPlaced, fromLowest } from "./parts.js";
import { lean, Projection } from "./projection.js";
import { drawShots } from "./shots.js";
import { contextOf, Sprites } from "./sprites.js";
import { drawBars, drawBlips, drawSelected, drawStreams, drawUnit, idAt, layerOf, unitsOnScreen } from "./units.js";

export { css, defaultPalette, sideColour } from "./palette.js";
export { Projection } from "./projection.js";

/** @import {Game, View} from "./view.js" */
/** @import {Camera, DrawOptions, Painter as Described, Palette, Place} from "./index.js" */
/** @import {Scene} from "./scene.js" */

/** With more units than this on the screen, a picture is crowded. */
const crowd = 250;

/** The heading of a ghost. */
const south = Math.PI;

/** @implements {Described} */
export class Painter {
  #canvas;
  #backdrop;
  /** What all scenes share. */
  #shared;
  /** @type {{tick: number, effects: import("./effects.js").Effect[]}[]} the oldest first */
  #taken = [];
  /** @type {WeakMap<View, import("./effects.js").Effect[]>} for a replay that takes the same views again */
  #converted = new WeakMap();
  /** @type {Scene | null} the last that was drawn */
  #scene = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Game} game
   * @param {Partial<Palette>} [colours]
   */
  constructor(canvas, game, colours = {}) {
    const palette = { ...defaultPalette, ...colours };
    this.#canvas = canvas;
    this.#backdrop = new Backdrop(game.map, palette);
    const { terrain } = this.#backdrop;
    this.#shared = { game, palette, terrain, models: modelsOf(game.units), sprites: new Sprites() };
  }

  /** @param {View} view */
  take(view) {
    const effects = this.#converted.get(view) ?? effectsOf(view, this.#shared);
    this.#converted.set(view, effects);
    this.#taken = this.#taken.filter(({ tick }) => tick < view.tick && tick >= view.tick - effectTicks);
    this.#taken.push({ tick: view.tick, effects });
  }

  forget() {
    this.#taken = [];
  }

  /**
   * @param {View | null} view
   * @param {Camera} camera
   * @param {DrawOptions} [options]
   */
  draw(view, camera, { tick = view?.tick ?? 0, selected = [] } = {}) {
    const ratio = devicePixelRatio;
    const size = { width: this.#canvas.clientWidth, height: this.#canvas.clientHeight };
    const [width, height] = [size.width, size.height].map((length) => Math.max(Math.round(length * ratio), 1));
    const context = contextOf(this.#canvas, width, height, { alpha: false });
    const onScreen = new Projection({ ...camera, zoom: camera.zoom * ratio }, { width, height });
    context.drawImage(this.#backdrop.picture(onScreen, view && view.side >= 0 ? view.fog : undefined), 0, 0);
    context.scale(ratio, ratio);
    const projection = new Projection(camera, size);
    this.#scene = view && { ...this.#shared, context, projection, view, tick, isCrowded: false };
    if (this.#scene) {
      context.save();
      this.#drawThings(this.#scene, new Set(selected));
      context.restore();
    }
    return projection;
  }

  /**
   * @param {Scene} scene
   * @param {Set<number>} selected
   */
  #drawThings(scene, selected) {
    const rows = unitsOnScreen(scene);
    const drawLayer = (/** @type {number} */ layer) => {
      for (const row of rows.filter((row) => layerOf(scene, row) === layer)) {
        drawUnit(scene, row, rows.length);
      }
    };
    const effects = this.#taken.flatMap((taken) => taken.effects);
    const muzzles = effects.filter(({ kind }) => kind === "muzzle");
    scene.isCrowded = rows.length > crowd;
    scene.sprites.prepare(scene.projection.zoom);
    drawFeatures(scene);
    for (const row of rows.filter((row) => selected.has(scene.view.units.id[row]))) {
      drawSelected(scene, row);
    }
    drawLayer(0);
    drawLayer(1);
    drawStreams(scene, rows);
    drawLayer(2);
    drawShots(scene, new Map(muzzles.map(({ shot, tick }) => [shot, tick])));
    drawEffects(scene, effects);
    drawBlips(scene);
    drawBars(scene, rows);
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  pick(left, top) {
    return this.#scene ? idAt(this.#scene, left, top) : 0;
  }

  /**
   * @param {number} type
   * @param {number} side
   * @param {Place} place
   * @param {boolean} [fits]
   */
  drawGhost(type, side, place, fits = true) {
    if (!this.#scene) {
      return;
    }
    const { context, projection, game, models } = this.#scene;
    const [left, top] = [projection.left(place.x), projection.top(place.z)];
    const [width, depth] = [game.units[type].width, game.units[type].depth].map((length) => length * projection.zoom);
    context.fillStyle = fits ? "#5fdc6a50" : "#f4513c70";
    context.fillRect(left - width / 2, top - depth / 2, width, depth);
    context.globalAlpha = 0.6;
    drawParts(this.#scene, fromLowest(atRest(models[type], south)), side, left, top);
    context.globalAlpha = 1;
  }

  /**
   * @param {number} type
   * @param {number} side
   * @param {number} [size]
   */
  portrait(type, side, size = 48) {
    const model = this.#shared.models[type];
    const canvas = document.createElement("canvas");
    const pixels = Math.round(size * devicePixelRatio);
    const context = contextOf(canvas, pixels, pixels);
    const zoom = pixels / (2.6 * model.reach + lean * model.height);
    canvas.style.width = canvas.style.height = `${size}px`;
    context.translate(pixels / 2, (pixels + lean * model.height * zoom) / 2);
    drawPlaced(context, this.#shared.palette, fromLowest(atRest(model, south + 0.5)), side, zoom);
    return canvas;
  }
}
