// The state of the page. The address is what the user wants to see, and the tick view is the server's last reply
// for it. Everything on the screen is drawn from that one tick view.

import { defaults, format, parse } from "./address.js";
import { ask, connection, Latest } from "./api.js";
import { element } from "./dom.js";

/** @typedef {import("./address.js").Address} Address */

const opened = await ask("session");
if (!opened) {
  element("banners").textContent = "The server has stopped. Run kbot-replay view again.";
  throw new Error("the server has stopped");
}

export const session = opened;

export const state = {
  address: defaults,
  /** @type {TickView | null} */
  tickView: null,
  /** The path that was selected when the tick view was requested. */
  selected: "",
  /** A message from the last action, or "". */
  notice: "",
  /** How much of a history the server has read, in per cent. */
  historyRead: 0,
};

export const tickRequests = new Latest();

/** @type {((tickView: TickView) => void)[]} */
const painters = [];
let painting = 0;

/**
 * Registers a function to be called when the state has changed, at most once for each refresh of the screen.
 * @param {(tickView: TickView) => void} painter
 */
export function onChange(painter) {
  painters.push(painter);
}

export function changed() {
  painting ||= requestAnimationFrame(paint);
}

/** Draws the page at once. */
export function paint() {
  cancelAnimationFrame(painting);
  painting = 0;
  const { tickView } = state;
  if (!tickView) {
    return;
  }
  for (const painter of painters) {
    painter(tickView);
  }
}

/** @param {string} text */
export function notify(text) {
  state.notice = text;
  changed();
}

/**
 * @typedef {object} GoOptions
 * @property {boolean} [remember] adds an entry to the browser's history
 * @property {"before" | "after"} [near] where to look for a state if the tick has none
 */

/**
 * Changes the address, and fetches a new tick view if the tick, the phase or the selection has changed.
 * @param {Partial<Address>} changes
 * @param {GoOptions} [how]
 */
export async function go(changes, how = {}) {
  const before = state.address;
  if (how.remember && format(before) !== format({ ...before, ...changes })) {
    writeURL();
    history.pushState(null, "", format({ ...before, ...changes }));
  }
  state.address = { ...before, ...changes };
  writeURLSoon();
  changed();
  const { tick, phase, select } = state.address;
  if (!state.tickView || tick !== before.tick || phase !== before.phase || select !== before.select) {
    state.notice = "";
    await load(how.near);
  }
}

/**
 * Fetches the tick view of the address.
 * @param {string} [near]
 */
export async function load(near = "") {
  const { tick, phase, select } = state.address;
  const tickView = await tickRequests.ask("tick", { tick: String(tick), phase, select, near });
  if (tickView) {
    show(tickView, select);
  }
}

/**
 * Shows a tick view, and moves the address to its tick.
 * @param {TickView} tickView
 * @param {string} select the path that it was requested with
 */
export function show(tickView, select) {
  for (const side of tickView.sides.filter((side) => side.sameSpots)) {
    side.spots = tickView.sides[0].spots;
  }
  state.tickView = tickView;
  state.selected = select;
  state.notice = tickView.problem ?? state.notice;
  state.address = { ...state.address, tick: tickView.tick, phase: tickView.phase };
  writeURLSoon();
  changed();
}

/**
 * Notes where the map has just been drawn, without having it drawn again.
 * @param {import("./address.js").Camera} camera
 */
export function settleCamera(camera) {
  state.address = { ...state.address, camera };
  writeURLSoon();
}

/** Browsers refuse a page that changes its URL more often than about three times a second. */
const urlInterval = 350;
let urlTimer = 0;
let urlWritten = -urlInterval;

export function writeURL() {
  clearTimeout(urlTimer);
  urlTimer = 0;
  if (location.hash !== format(state.address)) {
    urlWritten = performance.now();
    history.replaceState(null, "", format(state.address));
  }
}

function writeURLSoon() {
  urlTimer ||= setTimeout(writeURL, urlWritten + urlInterval - performance.now());
}

/** Goes where the URL says. Without one, two sides open at their first difference. */
export function readURL() {
  const { verdict } = session;
  const { address, problem } = parse(location.hash, verdict?.tick ?? session.first);
  if (location.hash === "") {
    address.select = verdict?.select ?? "";
  }
  const loaded = go(address);
  notify(problem);
  return loaded;
}

connection.addEventListener("change", changed);
