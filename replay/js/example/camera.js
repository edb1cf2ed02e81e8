// Where the player looks: moved by the arrow keys, the wheel and the minimap.

import { Painter, Projection } from "kbot-replay/draw";
import { canvasOf } from "./panel.js";

/** @import { Game, View } from "kbot-replay" */

const pixelsPerMillisecond = 1;
const zooms = { least: 0.2, first: 1.25, most: 4 };

export class Camera {
  zoom = zooms.first;
  /** @type {Set<string>} */
  #held = new Set();
  #updated = 0;
  #size;
  #minimap;
  #whole;

  /**
   * @param {Game} game
   * @param {View} view the camera starts on its first allied unit
   */
  constructor(game, { units, sides }) {
    const [map, minimap] = [canvasOf("map"), canvasOf("minimap")];
    this.#size = { x: game.map.columns * game.map.cellSize, z: game.map.rows * game.map.cellSize };
    const { x, z } = this.#size;
    this.#whole = { x: x / 2, z: z / 2, zoom: minimap.clientWidth / Math.max(x, z) };
    this.#minimap = new Painter(minimap, game);
    const first = units.side.findIndex((side) => sides.allied[side] === 1);
    this.x = units.x[first] ?? x / 2;
    this.z = units.z[first] ?? z / 2;

    addEventListener("keydown", (event) => this.#held.add(event.key));
    addEventListener("keyup", (event) => this.#held.delete(event.key));
    addEventListener("blur", () => this.#held.clear());
    map.onwheel = (event) => {
      event.preventDefault();
      const held = this.placeOf(event);
      this.zoom = clamp(this.zoom * 0.85 ** Math.sign(event.deltaY), zooms.least, zooms.most);
      const slid = this.placeOf(event);
      this.lookAt({ x: this.x + held.x - slid.x, z: this.z + held.z - slid.z });
    };
    minimap.onpointerdown = minimap.onpointermove = (event) => {
      if (event.buttons === 1) this.lookAt(this.placeOf(event));
    };
  }

  /**
   * Returns the place under the pointer, on the map or the minimap.
   * @param {MouseEvent} event
   */
  placeOf(event) {
    const canvas = /** @type {HTMLElement} */ (event.target);
    const projection = new Projection(canvas.id === "minimap" ? this.#whole : this, canvas.getBoundingClientRect());
    return projection.place(event.offsetX, event.offsetY);
  }

  /** @param {{x: number, z: number}} place */
  lookAt({ x, z }) {
    this.x = clamp(x, 0, this.#size.x);
    this.z = clamp(z, 0, this.#size.z);
  }

  /**
   * Pans for as long as the last frame took, and draws the minimap.
   * @param {View} view
   */
  update(view) {
    const step = ((performance.now() - this.#updated) * pixelsPerMillisecond) / this.zoom;
    const held = (/** @type {string} */ arrow) => Number(this.#held.has(`Arrow${arrow}`));
    this.#updated = performance.now();
    this.lookAt({ x: this.x + step * (held("Right") - held("Left")), z: this.z + step * (held("Down") - held("Up")) });

    const small = this.#minimap.draw(view, this.#whole);
    const { west, north, width, height } = new Projection(this, canvasOf("map").getBoundingClientRect());
    const scale = small.zoom / this.zoom;
    const context = /** @type {CanvasRenderingContext2D} */ (canvasOf("minimap").getContext("2d"));
    context.strokeStyle = "#fffc";
    context.lineWidth = 1;
    context.strokeRect(small.left(west), small.top(north), width * scale, height * scale);
  }
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
