// The state of the page. The address is what the user wants to see, and the tick view is the server's last reply
// for it. Everything on the screen is drawn from that one tick view.

import { amend, defaults, format, parse } from "./address.js";
import { askQuickly, connection, Latest, lost, onReturn, sleep } from "./api.js";
import { element } from "./dom.js";
import { effectTicks } from "./draw/effects.js";
import { keepEffects, missingEffects } from "./effects.js";

/** @typedef {import("./address.js").Address} Address */

async function openSession() {
  for (;;) {
    const opened = await askQuickly("session");
    element("banners").textContent = lost;
    if (opened) {
      return opened;
    }
    await sleep(1000);
  }
}

export const session = await openSession();

/** What the files call a tick. */
export const { noun } = session;

/** The choices of fog: none, and that of each side. */
export const fogs = ["", ...Array.from({ length: session.sides[0].ground?.sides ?? 0 }, (_, side) => String(side))];

export const state = {
  address: defaults,
  /** @type {TickView | null} */
  tickView: null,
  /** The path that was selected when the tick view was requested. */
  selected: "",
  /** A message from the last action, or "". */
  notice: "",
  /** @type {Status} the server's last */
  status: { notices: [], seek: 0, history: 0, scan: 0 },
  /** @type {Timeline} */
  timeline: { orders: [], deaths: [], unknown: [] },
};

export const tickRequests = new Latest();
export const effectRequests = new Latest();

/** @param {TickView | null} tickView */
const hasScene = (tickView) => tickView?.sides.some((side) => side.scene);

/**
 * Reports whether the map is drawn from spots even if it could have a scene. A great crowd from afar is only dots
 * either way, and its scene would slow playback.
 * @param {Address} address
 */
export function isPlain({ camera, fog }) {
  const [crowd, farZoom] = [3000, 0.5];
  const isCrowded = state.tickView?.sides.some((side) => (side.spots?.length ?? 0) > crowd) ?? false;
  return isCrowded && fog === "" && camera !== null && camera.zoom < farZoom;
}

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
 * Returns what the server must know of an address.
 * @param {Address} address
 */
export function queryOf(address) {
  const { tick, phase, select, page, tab, mode, fog, side, stop } = address;
  const flags = {
    text: tab === "text" ? "1" : "",
    split: mode === "split" ? "1" : "",
    plain: isPlain(address) ? "1" : "",
  };
  const script = tab === "script" ? { script: "1", side, stop: String(stop) } : { script: "", side: "", stop: "" };
  return { tick: String(tick), phase, select, page: String(page), fog, ...flags, ...script };
}

/** Adds an entry to the browser's history, so that Back leads to the present address. */
export function remember() {
  writeURL();
  history.pushState(null, "", format(state.address));
}

/**
 * Changes the address, and fetches a new tick view if it needs one.
 * @param {Partial<Address>} changes
 * @param {GoOptions} [how]
 */
export async function go(changes, how = {}) {
  const before = state.address;
  const address = amend(before, changes);
  if (how.remember && format(before) !== format(address)) {
    remember();
  }
  state.address = address;
  writeURLSoon();
  changed();
  if (!state.tickView || JSON.stringify(queryOf(address)) !== JSON.stringify(queryOf(before))) {
    state.notice = "";
    await load(how.near);
  }
}

/**
 * Fetches the tick view of the address.
 * @param {string} [near]
 */
export async function load(near = "") {
  const query = queryOf(state.address);
  const tickView = await askTick({ ...query, near });
  if (tickView) {
    show(tickView, query);
  }
  if (tickView && query.plain && !isPlain(state.address)) {
    await load();
  } else if (tickView && hasScene(tickView)) {
    completeEffects(tickView.tick, query.fog);
  }
}

/**
 * Requests a tick view. That of a tick just ahead comes with its effects, as the server runs to it anyway.
 * @param {ReturnType<typeof queryOf> & {near: string}} query
 * @param {number} [reach] how many ticks ahead that may be
 */
export function askTick(query, reach = effectTicks) {
  const tick = Number(query.tick);
  const shown = state.tickView?.tick ?? tick;
  const isJustAhead = hasScene(state.tickView) && tick > shown && tick <= shown + reach;
  const from = isJustAhead ? missingEffects(tick, query.fog).at(0) : undefined;
  effectRequests.drop(); // it would hold up the seek
  return tickRequests.ask("tick", { ...query, from: String(from ?? "") });
}

/**
 * Fetches any effects that the tick on the screen lacks, and draws it again.
 * @param {number} tick
 * @param {string} fog
 */
async function completeEffects(tick, fog) {
  const missing = missingEffects(tick, fog).map(String);
  const query = { from: missing[0], tick: missing[missing.length - 1], fog };
  const fetched = missing.length > 0 && (await effectRequests.ask("effects", query));
  if (fetched) {
    keepEffects(fetched, fog, tick);
    changed();
  }
}

/**
 * Shows a tick view, and moves the address to its tick.
 * @param {TickView} tickView
 * @param {{select: string, fog: string}} query that it was requested with
 */
export function show(tickView, { select, fog }) {
  keepEffects(tickView.effects ?? [], fog, tickView.tick);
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
  if (!fogs.includes(address.fog)) {
    address.fog = "";
  }
  if (location.hash === "") {
    address.select = verdict?.select ?? "";
    address.tab = session.tab;
  }
  const loaded = go(address);
  notify(problem);
  return loaded;
}

connection.addEventListener("change", changed);
connection.addEventListener("replaced", () => {
  writeURL();
  location.reload(); // it may have other files
});
onReturn(load);
