// Draws the ground: land with its light and shade, cliffs, beaches, water and metal.

import { css, mix } from "./palette.js";
import { scatter } from "./scatter.js";
import { canvasOf } from "./sprites.js";

/** @import {Ground} from "./view.js" */

/** The ground is rendered in square tiles of so many pixels, at a power of two of pixels to a world unit. */
const tilePixels = 128;
const mostTiles = 1500;

/** The side of a square of noise that repeats. Its last row and column are its first again. */
const noiseSide = 129;
const noise = Float32Array.from({ length: noiseSide ** 2 }, (_, i) => {
  const [column, row] = [i % noiseSide, Math.floor(i / noiseSide)].map((index) => index % (noiseSide - 1));
  return scatter(column, row) - 0.5;
});

/** Clamps a number to the range from 0 to 1. This is faster than Math.min and Math.max. */
const share = (/** @type {number} */ number) => (number < 0 ? 0 : number > 1 ? 1 : number);

export class Terrain {
  /** @type {Map<string, OffscreenCanvas>} */
  #tiles = new Map();

  /**
   * @param {Ground} map
   * @param {import("./index.js").Palette} palette
   */
  constructor(map, palette) {
    const { heights, metal, columns } = map;
    this.map = map;
    this.palette = palette;
    this.shore = Math.max(map.seaLevel, least(heights));
    this.relief = Math.max(heights.reduce((a, b) => Math.max(a, b)) - this.shore, 96);
    /** By cell: how high the ground is, how far it rises away from the light, how steep it is, and how rich in metal. */
    this.heights = Float32Array.from(heights);
    this.rises = new Float32Array(heights.length);
    this.slopes = new Float32Array(heights.length);
    this.riches = new Float32Array(heights.length);
    const poorest = least(metal);
    for (let cell = 0; cell < heights.length; cell++) {
      const column = cell % columns;
      const east = heights[cell + Number(column < columns - 1)] - heights[cell - Number(column > 0)];
      const south = (heights[cell + columns] ?? heights[cell]) - (heights[cell - columns] ?? heights[cell]);
      this.rises[cell] = east + south;
      this.slopes[cell] = Math.hypot(east, south);
      this.riches[cell] = metal[cell] > poorest ? 0.7 + (metal[cell] - poorest) / 850 : 0;
    }
  }

  /**
   * Returns the height of the land or the sea bed.
   * @param {number} x
   * @param {number} z
   */
  heightAt(x, z) {
    const { columns, rows, cellSize } = this.map;
    return sample(this.heights, columns, rows, x / cellSize, z / cellSize);
  }

  /**
   * @param {import("./sprites.js").Context} context without a transform
   * @param {import("./index.js").Projection} projection to the context's pixels
   */
  draw(context, projection) {
    const { columns, rows, cellSize } = this.map;
    const scale = 2 ** Math.min(Math.floor(Math.log2(projection.zoom / devicePixelRatio) + 0.1), 0);
    const side = tilePixels / scale;
    const corner = projection.place(projection.width, projection.height);
    const east = Math.min(corner.x, columns * cellSize);
    const south = Math.min(corner.z, rows * cellSize);
    context.fillStyle = css(this.palette.outside);
    context.fillRect(0, 0, projection.width, projection.height);
    if (this.#tiles.size > mostTiles) {
      this.#tiles.clear();
    }
    for (let z = Math.max(Math.floor(projection.north / side), 0) * side; z < south; z += side) {
      for (let x = Math.max(Math.floor(projection.west / side), 0) * side; x < east; x += side) {
        const key = `${scale} ${x} ${z}`;
        const tile = this.#tiles.get(key) ?? this.#render(x, z, scale);
        this.#tiles.set(key, tile);
        const [left, right] = [x, x + side].map((edge) => Math.round(projection.left(edge)));
        const [top, bottom] = [z, z + side].map((edge) => Math.round(projection.top(edge)));
        context.drawImage(tile, left, top, right - left, bottom - top);
      }
    }
  }

  /**
   * @param {number} west
   * @param {number} north
   * @param {number} scale pixels to a world unit
   */
  #render(west, north, scale) {
    const { columns, rows, cellSize, voids } = this.map;
    const image = new ImageData(tilePixels, tilePixels);
    for (let pixel = 0; pixel < tilePixels ** 2; pixel++) {
      const x = (west + ((pixel % tilePixels) + 0.5) / scale) / cellSize;
      const z = (north + (Math.floor(pixel / tilePixels) + 0.5) / scale) / cellSize;
      if (x < columns && z < rows && !voids[Math.floor(z) * columns + Math.floor(x)]) {
        this.#paint(image.data, 4 * pixel, x, z, scale);
      }
    }
    return canvasOf(image);
  }

  /**
   * Sets one pixel.
   * @param {Uint8ClampedArray} pixels
   * @param {number} at
   * @param {number} x in cells
   * @param {number} z
   * @param {number} fineness how much of the finest grain shows, up to 1
   */
  #paint(pixels, at, x, z, fineness) {
    const { columns, rows, seaLevel } = this.map;
    const { low, high, cliff, beach, shallow, deep, ore } = this.palette;
    const patches =
      noiseAt(0.17 * x + 0.1 * z, 0.17 * z - 0.1 * x) + 0.5 * noiseAt(0.7 * x - 0.4 * z, 0.7 * z + 0.4 * x);
    const grain = fineness * noiseAt(6 * x + 2 * z, 6 * z - 2 * x);
    const height = sample(this.heights, columns, rows, x, z);
    const depth = seaLevel > 0 ? seaLevel - height - 0.5 + patches / 2 : -255;
    const rise = sample(this.rises, columns, rows, x, z);
    const light = 1 + Math.min(Math.max(rise / 90, -0.4), 0.22) + 0.05 * patches + 0.09 * grain;
    const highness = share((height - this.shore) / this.relief + 0.14 * patches);
    const sand = share((depth + 4 + 0.6 * grain) / 3);
    const slope = sample(this.slopes, columns, rows, x, z);
    const rock = share((slope - 18 + 10 * patches + 6 * grain) / 14);
    const strata = rock > 0 ? 1 + 0.5 * noiseAt(height / 4, x + z) + 0.2 * grain : 1;
    const richness = sample(this.riches, columns, rows, x - 0.5, z - 0.5);
    const metal = share((richness - 0.35 + 0.5 * grain) * 5) * 0.85;
    const wetness = share(depth * 2) * share(0.6 + depth / 24);
    const foam = depth > 0 ? 70 * share(1 - depth / 1.5) * share(depth * 4) : 0;
    for (let c = 0; c < 3; c++) {
      const land = mix(mix(mix(low[c], high[c], highness), beach[c], sand), cliff[c] * strata, rock) * light;
      const water = mix(shallow[c], deep[c], share(depth / 44)) + 5 * grain;
      pixels[at + c] = mix(mix(land, water, wetness) + foam, ore[c] * (1 + 0.5 * grain), metal * (1 - wetness / 2));
    }
    pixels[at + 3] = 255;
  }
}

/** @param {Uint8Array} layer */
const least = (layer) => layer.reduce((a, b) => Math.min(a, b));

/**
 * Returns smooth noise from -0.5 to 0.5.
 * @param {number} x
 * @param {number} z
 */
function noiseAt(x, z) {
  const column = Math.floor(x);
  const row = Math.floor(z);
  const at = (row & (noiseSide - 2)) * noiseSide + (column & (noiseSide - 2));
  const north = mix(noise[at], noise[at + 1], x - column);
  const south = mix(noise[at + noiseSide], noise[at + noiseSide + 1], x - column);
  return mix(north, south, z - row);
}

/**
 * Returns a layer's value at a point between the corners of its cells, or at the nearest point within it.
 * @param {Float32Array} layer
 * @param {number} columns
 * @param {number} rows
 * @param {number} x in cells
 * @param {number} z
 */
function sample(layer, columns, rows, x, z) {
  const across = x < 0 ? 0 : x > columns - 1 ? columns - 1 : x;
  const down = z < 0 ? 0 : z > rows - 1 ? rows - 1 : z;
  const column = across | 0;
  const row = down | 0;
  const cell = row * columns + column;
  const beside = column + 1 < columns ? 1 : 0;
  const below = row + 1 < rows ? columns : 0;
  const north = mix(layer[cell], layer[cell + beside], across - column);
  const south = mix(layer[cell + below], layer[cell + below + beside], across - column);
  return mix(north, south, down - row);
}
