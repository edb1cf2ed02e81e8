// Links to other rows and ticks. They are real anchors, so they can be opened in a new tab.

import { amend, format, parse } from "./address.js";
import { breakable, h } from "./dom.js";
import { pause, playing } from "./player.js";
import { go, noun, session, state } from "./store.js";

/** Links keep this tick during playback, so that they need not all be changed on every tick. */
let linkTick = 0;

/**
 * @param {Partial<import("./address.js").Address>} changes
 * @param {import("./dom.js").Child[]} children
 */
export function link(changes, ...children) {
  if (!playing) {
    linkTick = state.address.tick;
  }
  const href = format(amend({ ...state.address, tick: linkTick, camera: null }, changes));
  return h("a", { href, "data-timed": "tick" in changes || "phase" in changes }, children);
}

/**
 * A thread opens at its source.
 * @param {string} path
 */
const tabOf = (path) => (session.hasScripts && /^thread\[\d+:\d+\]$/.test(path) ? "script" : "inspector");

/**
 * @param {string} path
 * @param {string} [text]
 */
export const pathLink = (path, text = path) => link({ select: path, tab: tabOf(path) }, ...breakable(text));

/**
 * @param {number} tick
 * @param {string} [text]
 */
export const tickLink = (tick, text = `${noun} ${tick}`) => link({ tick, phase: "" }, text);

const pathInText = /([A-Za-z_][\w.]*\[[\w:-]+\](?:\.\w+|\.\(\w+\)|\[[\w:-]+\])*)/;

/**
 * Returns the links to the other pages of a long list, or false for a short one.
 * @param {Page} page
 * @param {Partial<import("./address.js").Address>} [changes] what else the links change
 */
export function pager({ number, first, last, items, differing, nextDiffering }, changes = {}) {
  /**
   * @param {number} page
   * @param {string} text
   */
  const turn = (page, text) => link({ ...changes, page }, text);
  return (
    last - first + 1 < items &&
    h(
      "nav.pager",
      { "aria-label": "Pages" },
      h("span", {}, `${first} to ${last} of ${items}`, differing > 0 && `; ${differing} ≠`),
      first > 1 && turn(number - 1, "‹ Previous"),
      last < items && turn(number + 1, "Next ›"),
      nextDiffering !== undefined && turn(nextDiffering, "Next ≠"),
    )
  );
}

/**
 * Returns a text in which each path is a link.
 * @param {string} text
 * @param {Partial<import("./address.js").Address>} [changes] what else the links change
 */
export function withLinks(text, changes = {}) {
  const parts = text.split(pathInText);
  return parts.map((part, i) => (i % 2 === 0 ? part : link({ select: part, tab: "inspector", ...changes }, part)));
}

document.addEventListener("click", (event) => {
  const anchor = event.target instanceof Element && event.target.closest('a[href^="#"]');
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) {
    return;
  }
  event.preventDefault();
  const { address } = parse(anchor.getAttribute("href") ?? "", state.address.tick);
  if (anchor.hasAttribute("data-timed")) {
    pause();
  } else {
    address.tick = state.address.tick; // playback may have gone on
  }
  go({ ...address, camera: state.address.camera }, { remember: true });
});
