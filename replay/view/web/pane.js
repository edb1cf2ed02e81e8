// One map on the screen, with what the pointer does on it.

import { askGame, bytesOf, onReturn } from "./api.js";
import { pan, zoomBy } from "./camera.js";
import { element, h } from "./dom.js";
import { Painter, Projection } from "./draw/index.js";
import { contextOf } from "./draw/sprites.js";
import { readGame, readView } from "./draw/view.js";
import { effectsAt } from "./effects.js";
import { drawGrid } from "./grid.js";
import { drawLabels } from "./labels.js";
import { drawGhosts, drawRings } from "./marks.js";
import { drawPlan, drawSelection } from "./plan.js";
import { drawSpots, selectedAmong, spotAt } from "./spots.js";
import { changed, go, isPlain, session, state } from "./store.js";
import { channels, colour, theme } from "./theme.js";

/** @typedef {import("./address.js").Camera} Camera */

/** A press that moves less than this, in pixels, is a click. */
const clickSlack = 4;

export class Pane {
  #canvas = document.createElement("canvas");
  /** @type {(import("./draw/view.js").Game | null)[]} by side, once it has come */
  #games = [];
  /** @type {Map<string, Painter>} by side and theme */
  #painters = new Map();
  /** @type {Projection | null} */
  #view = null;
  /** @type {Spot[]} */
  #spots = [];
  #dragged = 0;

  width = 0;
  height = 0;

  /** @param {number} side */
  constructor(side) {
    this.side = side;
    this.info = session.sides[side];
    this.element = document.createElement("figure");
    this.#canvas.setAttribute("role", "img");
    const caption = h("figcaption", {}, h(`b.${this.info.letter}`, {}, this.info.letter), " ", this.info.name);
    this.element.append(this.#canvas, caption);
    new ResizeObserver(changed).observe(this.element);
    this.#listen();
    this.#fetchGames();
    onReturn(() => this.#fetchGames());
  }

  /** Fetches the game of each side that the pane may show. The first pane shows b where a is unknown. */
  async #fetchGames() {
    for (let side = this.side; side < session.sides.length; side++) {
      const { ground, letter } = session.sides[side];
      const bytes = ground && !this.#games[side] ? await askGame(letter) : null;
      this.#games[side] ??= bytes && readGame(bytes);
      changed();
    }
  }

  measure() {
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
  }

  /**
   * @param {TickView} tickView
   * @param {Camera} camera
   * @param {boolean} overlaid whether the other side has no pane
   */
  draw(tickView, camera, overlaid) {
    if (Math.min(this.width, this.height) * devicePixelRatio < 1) {
      return; // a canvas without pixels cannot be copied
    }
    const view = new Projection(camera, this);
    const side = overlaid && !tickView.sides[0].known ? tickView.sides.length - 1 : this.side;
    const sideView = tickView.sides[side];
    const other = tickView.sides[1 - side];
    const spots = sideView.spots ?? [];
    const others = other?.known ? (other.spots ?? []) : null;
    this.#view = view;
    this.#spots = overlaid && others ? [...spots, ...others.filter((spot) => spot.differs)] : spots;

    const [width, height] = [this.width, this.height].map((length) => Math.round(length * devicePixelRatio));
    const context = /** @type {CanvasRenderingContext2D} */ (contextOf(this.#canvas, width, height, { alpha: false }));
    const painter = this.#painterOf(side);
    const scene = isPlain(state.address) ? undefined : sideView.scene;
    if (painter) {
      paint(painter, scene, tickView, side, camera);
    } else {
      context.scale(devicePixelRatio, devicePixelRatio);
      context.fillStyle = colour("card");
      context.fillRect(0, 0, this.width, this.height);
    }
    drawGrid(context, view, session.sides[side].ground);
    if (!scene) {
      drawSpots(context, view, spots);
    }
    drawRings(context, view, spots, others, session.sides[side].letter);
    if (overlaid && others) {
      drawGhosts(context, view, spots, others);
    }
    const selected = selectedAmong(tickView, this.#spots);
    if (selected && sideView.plan) {
      drawPlan(context, view, selected, sideView.plan, spots);
    }
    if (selected) {
      drawSelection(context, view, selected);
    }
    drawLabels(context);
    this.element.classList.toggle("unknown", !sideView.known);
    this.#canvas.setAttribute("aria-label", describe(tickView.tick, sideView));
  }

  /** @param {number} side */
  #painterOf(side) {
    const game = this.#games[side];
    const key = `${side} ${theme}`;
    if (game && !this.#painters.has(key)) {
      this.#painters.set(key, new Painter(this.#canvas, game, themePalette()));
    }
    return this.#painters.get(key);
  }

  #listen() {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      this.#dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerleave", () => element("pointer").replaceChildren());
    canvas.addEventListener("click", (event) => {
      if (this.#dragged < clickSlack) {
        go({ select: this.#under(event)?.name ?? "", tab: "inspector" }, { remember: true });
      }
    });
    canvas.addEventListener("dblclick", () => go({ follow: state.address.select !== "" }));
    canvas.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
  }

  /** @param {MouseEvent} event */
  #under(event) {
    return this.#view ? spotAt(this.#view, this.#spots, event.offsetX, event.offsetY) : undefined;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (this.#canvas.hasPointerCapture(event.pointerId)) {
      this.#dragged += Math.hypot(event.movementX, event.movementY);
      if (this.#dragged >= clickSlack) {
        pan(-event.movementX, -event.movementY);
      }
      return;
    }
    if (!this.#view) {
      return;
    }
    const spot = this.#under(event);
    const { x, z } = this.#view.place(event.offsetX, event.offsetY);
    const digits = Math.min(Math.max(Math.ceil(Math.log10(this.#view.zoom)), 0), 12);
    element("pointer").textContent = `${spot?.name ?? ""}  ${x.toFixed(digits)}, ${z.toFixed(digits)}`.trim();
    this.#canvas.classList.toggle("over", spot !== undefined);
  }

  /** @param {WheelEvent} event */
  #turnWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    const rate = event.ctrlKey ? 0.01 : 0.002; // a pinch comes with ctrlKey, in small steps
    zoomBy(Math.exp(-rate * pixels), this.#view?.place(event.offsetX, event.offsetY));
  }
}

/** Returns the colours of the style sheets, as a painter takes them. */
function themePalette() {
  const names = ["low", "high", "cliff", "beach", "shallow", "deep", "ore", "tree", "shot"];
  return {
    ...Object.fromEntries(names.map((name) => [name, channels(name)])),
    sides: Array.from({ length: session.sideColours }, (_, side) => channels(`side-${side}`)),
    rock: channels("feature"),
    outside: channels("page"),
  };
}

/**
 * Draws a side's ground, and its scene if it has one.
 * @param {Painter} painter
 * @param {string | undefined} scene
 * @param {TickView} tickView
 * @param {number} side
 * @param {Camera} camera
 */
function paint(painter, scene, tickView, side, camera) {
  const view = scene ? readView(bytesOf(scene)) : null;
  const tick = tickView.phase === "" ? tickView.tick : tickView.tick - 1; // a tick's effects show once it is over
  painter.forget();
  for (const earlier of view ? effectsAt(tick, side) : []) {
    painter.take(earlier);
  }
  painter.draw(view, camera, { tick });
}

/**
 * Describes a pane for screen readers.
 * @param {number} tick
 * @param {SideView} sideView
 */
function describe(tick, sideView) {
  if (!sideView.known) {
    return `The map at tick ${tick} is unknown`;
  }
  const tally = { units: 0, projectiles: 0, features: 0, differing: 0 };
  for (const spot of sideView.spots ?? []) {
    tally.units += Number(!spot.minor);
    tally.projectiles += Number(spot.shape === "shot");
    tally.features += Number(spot.shape === "feature");
    tally.differing += Number(spot.differs === true);
  }
  const counts = Object.entries(tally).map(([what, number]) => `${number} ${what}`);
  return `The map at tick ${tick}: ${counts.join(", ")}`;
}
