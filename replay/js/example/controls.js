// Turns the pointer and the keys into a selection and orders.

import { rowOf } from "kbot-replay";
import { canvasOf, notify } from "./panel.js";

/** @import { Match, Order, UnitType, View } from "kbot-replay" */
/** @import { Painter, Projection } from "kbot-replay/draw" */
/** @import { Camera } from "./camera.js" */

/** A press that moves less than this, in pixels, is a click. */
const clickSlack = 4;

export class Controls {
  /** @type {number[]} the ids of some of the side's units */
  selected = [];
  /** The type of the structure that is being placed, or -1. */
  placing = -1;
  /** @type {MouseEvent | null} where a drag began */
  #pressed = null;
  /** @type {MouseEvent | null} */
  #pointer = null;
  #match;
  #painter;
  #camera;

  /**
   * @param {Match} match
   * @param {Painter} painter
   * @param {Camera} camera
   */
  constructor(match, painter, camera) {
    this.#match = match;
    this.#painter = painter;
    this.#camera = camera;
    this.view = match.view();
    this.#selectCommander();

    const map = canvasOf("map");
    map.onpointerdown = (event) => this.#press(event);
    map.onpointerup = (event) => this.#release(event);
    map.onpointermove = (event) => {
      this.#pointer = event;
    };
    canvasOf("minimap").oncontextmenu = (event) => this.#command(event, 0);
    addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("keydown", (event) => this.#type(event));
    addEventListener("keyup", (event) => {
      if (event.key === "Shift") this.placing = -1;
    });
  }

  /** @param {View} view */
  update(view) {
    this.view = view;
    this.selected = this.selected.filter((id) => rowOf(view.units, id) >= 0);
    if (this.builder() === undefined) this.placing = -1;
  }

  /** @param {number} id of a unit in the view */
  typeOf(id) {
    return this.#match.game.units[this.view.units.type[rowOf(this.view.units, id)]];
  }

  /** Returns the first selected unit that can build. */
  builder() {
    return this.selected.find((id) => this.typeOf(id).menu.length > 0);
  }

  /** @param {Order} order */
  give(order) {
    this.#match.order(order).catch((error) => setTimeout(notify(error.message), 4000));
  }

  /** @param {(type: UnitType, row: number) => boolean} test */
  #own(test) {
    const { units } = this.view;
    const { side, game } = this.#match;
    return [...units.id].filter((_, row) => units.side[row] === side && test(game.units[units.type[row]], row));
  }

  #selectCommander() {
    this.selected = this.#own((type) => type.commander).slice(0, 1);
    const row = rowOf(this.view.units, this.selected[0]);
    if (row >= 0) this.#camera.lookAt({ x: this.view.units.x[row], z: this.view.units.z[row] });
  }

  /** @param {KeyboardEvent} event */
  #type({ key, ctrlKey, metaKey }) {
    if (ctrlKey || metaKey) return;
    if (key === "a") this.selected = this.#own((type) => type.mobile && type.armed && !type.commander);
    if (key === "c") this.#selectCommander();
    if (key === "s" && this.selected.length > 0) this.give({ kind: "stop", units: this.selected });
    if (key === "Escape") this.placing = -1;
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const builder = this.builder();
    if (this.placing >= 0 && builder !== undefined) {
      if (event.button === 0) {
        const { x, z } = this.#site(event);
        this.give({ kind: "build", units: builder, type: this.placing, at: [x, z], queued: event.shiftKey });
      }
      if (event.button !== 0 || !event.shiftKey) this.placing = -1;
    } else if (event.button === 0) {
      this.#pressed = event;
      canvasOf("map").setPointerCapture(event.pointerId);
    } else if (event.button === 2) {
      this.#command(event, this.#painter.pick(event.offsetX, event.offsetY));
    }
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const start = this.#pressed;
    this.#pressed = null;
    if (!start) return;
    const { units } = this.view;
    const [from, to] = [this.#camera.placeOf(start), this.#camera.placeOf(event)];
    const clicked = this.#painter.pick(event.offsetX, event.offsetY);
    const isClick = Math.hypot(event.offsetX - start.offsetX, event.offsetY - start.offsetY) < clickSlack;
    const chosen = this.#own((type, row) =>
      isClick
        ? units.id[row] === clicked
        : type.mobile && isBetween(units.x[row], from.x, to.x) && isBetween(units.z[row], from.z, to.z),
    );
    this.selected = [...new Set(event.shiftKey ? [...this.selected, ...chosen] : chosen)];
  }

  /**
   * Gives the order that suits what is under the pointer.
   * @param {MouseEvent} event
   * @param {number} target a unit or a blip, or 0
   */
  #command(event, target) {
    const { units, sides } = this.view;
    const row = rowOf(units, target);
    const common = { units: this.selected.filter((id) => id !== target), queued: event.shiftKey };
    const { x, z } = this.#camera.placeOf(event);
    if (common.units.length === 0) return;
    if (target === 0) this.give({ ...common, kind: "move", at: [x, z] });
    else if (row < 0 || !sides.allied[units.side[row]]) this.give({ ...common, kind: "attack", target });
    else this.give({ ...common, kind: units.built[row] < 1 ? "build" : "guard", target });
  }

  /**
   * Returns the middle of the structure that is being placed, which stands squarely on the map's cells.
   * @param {MouseEvent} event
   */
  #site(event) {
    const { map, units } = this.#match.game;
    /** @type {(middle: number, size: number) => number} */
    const snap = (middle, size) => Math.round((middle - size / 2) / map.cellSize) * map.cellSize + size / 2;
    const { x, z } = this.#camera.placeOf(event);
    return { x: snap(x, units[this.placing].width), z: snap(z, units[this.placing].depth) };
  }

  /**
   * Adds to the painter's picture the selection's orders, the box being dragged and the structure being placed.
   * @param {View} view
   * @param {Projection} projection
   */
  draw({ units, commands }, projection) {
    const context = /** @type {CanvasRenderingContext2D} */ (canvasOf("map").getContext("2d"));
    const { side } = this.#match;
    context.lineWidth = 1;
    for (const row of this.selected.map((id) => rowOf(units, id))) {
      const path = new Path2D();
      path.moveTo(projection.left(units.x[row]), projection.top(units.z[row]));
      for (let i = units.firstCommand[row]; i < units.firstCommand[row] + units.commandCount[row]; i++) {
        const place = { x: commands.x[i], z: commands.z[i] };
        if (!commands.auto[i]) path.lineTo(projection.left(place.x), projection.top(place.z));
        if (commands.product[i] >= 0) this.#painter.drawGhost(commands.product[i], side, place);
      }
      context.strokeStyle = "#b8ffc060";
      context.stroke(path);
    }
    const [start, end] = [this.#pressed, this.#pointer];
    if (start && end) {
      context.strokeStyle = "#b8ffc0";
      context.strokeRect(start.offsetX, start.offsetY, end.offsetX - start.offsetX, end.offsetY - start.offsetY);
    }
    if (this.placing >= 0 && end) {
      const site = this.#site(end);
      this.#painter.drawGhost(this.placing, side, site, this.#match.canBuild(this.placing, site.x, site.z));
    }
  }
}

/** @type {(value: number, a: number, b: number) => boolean} */
const isBetween = (value, a, b) => value >= Math.min(a, b) && value <= Math.max(a, b);
