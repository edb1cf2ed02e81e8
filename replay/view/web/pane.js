// One map on the screen, with what the pointer does on it.

import { askGround, onReturn } from "./api.js";
import { Projection, pan, zoomBy } from "./camera.js";
import { element, h } from "./dom.js";
import { drawLabels } from "./labels.js";
import { drawGhosts, drawRings } from "./marks.js";
import { drawPlan, drawSelection } from "./plan.js";
import { drawSpots, selectedAmong, spotAt } from "./spots.js";
import { changed, go, session, state } from "./store.js";
import { drawGround, shade } from "./terrain.js";
import { theme } from "./theme.js";

/** A press that moves less than this, in pixels, is a click. */
const clickSlack = 4;

export class Pane {
  #canvas = document.createElement("canvas");
  /** Caches the drawn ground, since it changes only with the camera. */
  #backdrop = document.createElement("canvas");
  #groundDrawn = "";
  /** @type {Uint8Array | null} */
  #layers = null;
  /** @type {Record<string, OffscreenCanvas>} by theme */
  #shaded = {};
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
    this.#fetchGround();
    onReturn(() => this.#fetchGround());
  }

  async #fetchGround() {
    this.#layers ??= this.info.ground ? await askGround(this.info.letter) : null;
    changed();
  }

  measure() {
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
  }

  /**
   * @param {TickView} tickView
   * @param {import("./address.js").Camera} camera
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
    this.#drawBackdrop(view);

    const context = this.#contextOf(this.#canvas);
    context.drawImage(this.#backdrop, 0, 0);
    context.scale(devicePixelRatio, devicePixelRatio);
    drawSpots(context, view, spots);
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

  /** @param {Projection} view */
  #drawBackdrop(view) {
    const wanted = JSON.stringify([view, theme, devicePixelRatio, this.#layers !== null]);
    if (wanted === this.#groundDrawn) {
      return;
    }
    this.#groundDrawn = wanted;
    const { ground } = this.info;
    if (ground && this.#layers) {
      this.#shaded[theme] ??= shade(ground, this.#layers);
    }
    const context = this.#contextOf(this.#backdrop);
    context.scale(devicePixelRatio, devicePixelRatio);
    drawGround(context, view, ground, this.#shaded[theme]);
  }

  /** @param {HTMLCanvasElement} canvas */
  #contextOf(canvas) {
    const [width, height] = [this.width, this.height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) {
      throw new Error("this browser cannot draw on a canvas");
    }
    context.resetTransform();
    return context;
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
