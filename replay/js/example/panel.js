// All that is around the map: resources, the build menu and notices.

import { rowOf } from "kbot-replay";

/** @import { Match, View } from "kbot-replay" */
/** @import { Painter } from "kbot-replay/draw" */
/** @import { Controls } from "./controls.js" */

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const canvasOf = (id) => /** @type {HTMLCanvasElement} */ (element(id));

/**
 * Shows a notice, and returns a function that removes it.
 * @param {(string | Node)[]} parts
 */
export function notify(...parts) {
  const notice = document.createElement("p");
  notice.append(...parts);
  element("notices").append(notice);
  return () => notice.remove();
}

/**
 * Returns a link that saves some bytes as a file.
 * @param {string} textContent
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} download the file's name
 */
export function link(textContent, bytes, download) {
  const href = URL.createObjectURL(new Blob([bytes]));
  return Object.assign(document.createElement("a"), { textContent, href, download });
}

export class Panel {
  /** @type {number | undefined} the unit whose menu is shown */
  #builder;
  #match;
  #painter;
  #controls;

  /**
   * @param {Match} match
   * @param {Painter} painter
   * @param {Controls} controls
   */
  constructor(match, painter, controls) {
    this.#match = match;
    this.#painter = painter;
    this.#controls = controls;
  }

  /** @param {View} view */
  draw(view) {
    const side = Math.max(this.#match.side, 0);
    for (const name of /** @type {const} */ (["metal", "energy"])) {
      const [stock, storage] = [view.sides[name][side], view.sides[`${name}Storage`][side]];
      const [income, use] = [view.sides[`${name}Income`][side], view.sides[`${name}Use`][side]];
      Object.assign(element(name), { max: storage, value: stock });
      element(`${name}-text`).textContent = `${Math.floor(stock)}  +${income.toFixed(1)} −${use.toFixed(1)}`;
    }
    const seconds = Math.floor(view.tick / 30);
    element("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

    const { selected } = this.#controls;
    const title =
      selected.length === 1 ? this.#controls.typeOf(selected[0]).title : `${selected.length || "Nothing"} selected`;
    element("selection").textContent = title;
    this.#drawMenu(view);
  }

  /** @param {View} view */
  #drawMenu({ units, production }) {
    const builder = this.#controls.builder();
    if (builder !== this.#builder) {
      this.#builder = builder;
      const buttons = builder ? this.#controls.typeOf(builder).menu.map((type) => this.#button(builder, type)) : [];
      element("menu").replaceChildren(...buttons);
    }
    const row = rowOf(units, builder ?? 0);
    for (const button of element("menu").querySelectorAll("button")) {
      let queued = 0;
      for (let i = units.firstBatch[row]; i < units.firstBatch[row] + units.batchCount[row]; i++) {
        if (production.type[i] === Number(button.value)) queued += production.count[i];
      }
      if (queued > 0) button.dataset.queued = String(queued);
      else delete button.dataset.queued;
    }
  }

  /**
   * A factory's button adds to its queue, and takes from it on a right click. Any other starts the placing.
   * @param {number} builder
   * @param {number} type
   */
  #button(builder, type) {
    const controls = this.#controls;
    const { title, metalCost, energyCost } = this.#match.game.units[type];
    const button = document.createElement("button");
    button.value = String(type);
    button.title = `${title}: ${metalCost} metal, ${energyCost} energy`;
    button.append(this.#painter.portrait(type, this.#match.side));
    button.append(Object.assign(document.createElement("span"), { textContent: title }));
    if (controls.typeOf(builder).factory) {
      button.onclick = (event) => controls.give({ kind: "build", units: builder, type, count: event.shiftKey ? 5 : 1 });
      button.oncontextmenu = () => controls.give({ kind: "unbuild", units: builder, type });
    } else {
      button.onclick = () => {
        controls.placing = type;
      };
    }
    return button;
  }
}
