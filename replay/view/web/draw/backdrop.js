// The ground under its fog. It is drawn again only when the camera or the fog on the screen has changed.

import { Terrain } from "./ground.js";
import { blend } from "./palette.js";
import { canvasOf, contextOf } from "./sprites.js";

/** @import {Fog} from "./view.js" */
/** @import {Projection} from "./index.js" */

/** How opaque the fog is over a tile, from 0 to 255. */
const unexplored = 236;
const explored = 128;
const radarClears = 26;

const radarTint = [40, 150, 130];

export class Backdrop {
  #clear = new OffscreenCanvas(1, 1);
  #fogged = new OffscreenCanvas(1, 1);
  /** The projection that #clear was drawn for. */
  #drawn = "";
  /** @type {Uint8ClampedArray | null} the pixels of the fog that #fogged was drawn with */
  #veil = null;

  /**
   * @param {import("./view.js").Ground} map
   * @param {import("./index.js").Palette} palette
   */
  constructor(map, palette) {
    this.terrain = new Terrain(map, palette);
    this.colours = [palette.fog, blend(palette.fog, radarTint, 0.16)];
  }

  /**
   * Returns a picture of the ground.
   * @param {Projection} projection to pixels of the screen
   * @param {Fog} [fog]
   */
  picture(projection, fog) {
    const { width, height, zoom } = projection;
    const wanted = JSON.stringify(projection);
    if (wanted !== this.#drawn) {
      this.terrain.draw(contextOf(this.#clear, width, height, { alpha: false }), projection);
      this.#drawn = wanted;
      this.#veil = null;
    }
    if (!fog) {
      return this.#clear;
    }
    const { image, x, z } = this.#fogOver(projection, fog);
    if (this.#veil?.every((byte, i) => byte === image.data[i])) {
      return this.#fogged;
    }
    this.#veil = image.data;
    const { columns, rows, cellSize } = this.terrain.map;
    const tile = fog.tileSize * zoom;
    const context = contextOf(this.#fogged, width, height, { alpha: false });
    context.drawImage(this.#clear, 0, 0);
    context.save();
    context.beginPath();
    const [left, right] = [0, columns * cellSize].map((edge) => Math.round(projection.left(edge)));
    const [top, bottom] = [0, rows * cellSize].map((edge) => Math.round(projection.top(edge)));
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    context.drawImage(canvasOf(image), projection.left(x), projection.top(z), image.width * tile, image.height * tile);
    context.restore();
    return this.#fogged;
  }

  /**
   * Returns the fog on the screen, blurred, with a pixel for each tile. Its north-west corner is at x, z.
   * @param {Projection} projection
   * @param {Fog} fog
   */
  #fogOver(projection, fog) {
    const { tileSize, columns, rows } = fog;
    const corner = projection.place(projection.width, projection.height);
    const [west, east] = [projection.west - tileSize, corner.x + tileSize].map((x) => within(x / tileSize, columns));
    const [north, south] = [projection.north - tileSize, corner.z + tileSize].map((z) => within(z / tileSize, rows));
    const image = new ImageData(east - west + 1, south - north + 1);
    for (let row = north, at = 0; row <= south; row++) {
      for (let column = west; column <= east; column++, at += 4) {
        const colour = this.colours[fog.radar[row * columns + column]];
        for (let c = 0; c < 3; c++) {
          image.data[at + c] = colour[c];
        }
        image.data[at + 3] = blurredOpacity(fog, column, row);
      }
    }
    return { image, x: west * tileSize, z: north * tileSize };
  }
}

/**
 * Returns the nearest index of a list.
 * @param {number} index
 * @param {number} length
 */
const within = (index, length) => Math.min(Math.max(Math.floor(index), 0), length - 1);

/**
 * @param {Fog} fog
 * @param {number} column
 * @param {number} row
 */
function blurredOpacity(fog, column, row) {
  let sum = 0;
  for (let down = -1; down <= 1; down++) {
    for (let across = -1; across <= 1; across++) {
      const tile = within(row + down, fog.rows) * fog.columns + within(column + across, fog.columns);
      sum += fog.sight[tile] ? 0 : (fog.explored[tile] ? explored : unexplored) - radarClears * fog.radar[tile];
    }
  }
  return sum / 9;
}
