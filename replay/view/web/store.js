// The state of the page. The address is what the user wants, and the picture what the server last gave for it.
// Everything on the screen is drawn from that one picture.

import { format, parse, usual } from "./address.js";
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
  address: usual,
  /** @type {Picture | null} */
  picture: null,
  /** The selection that the picture is of. */
  selected: "",
  /** What the last action has to say, or "". */
  notice: "",
  /** How much of a history the server has read, in per cent. */
  historyRead: 0,
};

export const pictures = new Latest();

/** @type {((picture: Picture) => void)[]} */
const painters = [];
let painting = 0;

/**
 * Has a function called whenever the state has changed, at most once for each refresh of the screen.
 * @param {(picture: Picture) => void} painter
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
  const { picture } = state;
  if (!picture) {
    return;
  }
  for (const painter of painters) {
    painter(picture);
  }
}

/** @param {string} text */
export function tell(text) {
  state.notice = text;
  changed();
}

/**
 * @typedef {object} How
 * @property {boolean} [remember] makes a step that the browser's Back undoes
 * @property {"before" | "after"} [near] the way to go if the tick has no state
 */

/**
 * Changes the address, and fetches its picture if that is another.
 * @param {Partial<Address>} changes
 * @param {How} [how]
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
  if (!state.picture || tick !== before.tick || phase !== before.phase || select !== before.select) {
    state.notice = "";
    await load(how.near);
  }
}

/**
 * Fetches the picture of the address.
 * @param {string} [near]
 */
export async function load(near = "") {
  const { tick, phase, select } = state.address;
  const picture = await pictures.ask("picture", { tick: String(tick), phase, select, near });
  if (picture) {
    show(picture, select);
  }
}

/**
 * Makes a picture the page's, and its tick that of the address.
 * @param {Picture} picture
 * @param {string} select the selection that it is of
 */
export function show(picture, select) {
  for (const side of picture.sides.filter((side) => side.twin)) {
    side.spots = picture.sides[0].spots;
  }
  state.picture = picture;
  state.selected = select;
  state.notice = picture.problem ?? state.notice;
  state.address = { ...state.address, tick: picture.tick, phase: picture.phase };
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

/** Goes where the URL says. Without one, two runs open at their first difference. */
export function readURL() {
  const { verdict } = session;
  const { address, problem } = parse(location.hash, verdict?.tick ?? session.first);
  if (location.hash === "") {
    address.select = verdict?.select ?? "";
  }
  const loaded = go(address);
  tell(problem);
  return loaded;
}

connection.addEventListener("change", changed);
