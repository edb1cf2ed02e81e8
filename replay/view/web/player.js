// Plays the match. It fetches each tick while the last is on the screen, and skips ticks rather than fall behind.

import { lost } from "./api.js";
import { typed } from "./dom.js";
import { changed, load, paint, session, show, state, tickRequests } from "./store.js";

/** For a game whose ticks have no set duration. */
const defaultRate = 30;

/** After a slow reply, playback skips at most this many milliseconds. Otherwise each seek would take longer. */
const maxSkip = 250;

export const ticksPerSecond = session.ticksPerSecond || defaultRate;

const speed = typed("speed", HTMLSelectElement);

export let playing = false;

/** The tick that playback has come to, with its fraction, and when. */
const clock = { tick: 0, time: 0 };

/** @type {{tickView: TickView, select: string} | null} a reply whose tick is not due yet */
let prefetched = null;

let animation = 0;

/** Returns the speed in ticks a millisecond. */
const rate = () => (ticksPerSecond * Number(speed.value)) / 1000;

/** @param {number} next the first tick after the one that is shown */
async function fetchAhead(next) {
  const { select } = state.address;
  const tick = Math.min(Math.max(next, Math.floor(clock.tick)), session.last);
  const tickView = await tickRequests.ask("tick", { tick: String(tick), select, near: "before" });
  prefetched = tickView && playing ? { tickView, select } : null;
}

/** @param {number} now */
function advance(now) {
  if (prefetched && prefetched.select !== state.address.select) {
    prefetched = null;
  }
  const limit = (state.tickView?.next ?? 0) + maxSkip * rate();
  clock.tick = Math.min(clock.tick + Math.max(now - clock.time, 0) * rate(), limit);
  clock.time = now;
  const due = prefetched && prefetched.tickView.tick <= clock.tick ? prefetched : null;
  if (due) {
    prefetched = null;
    show(due.tickView, due.select);
  }
  const next = state.tickView?.next;
  if (lost || next === undefined) {
    pause();
    return;
  }
  if (!prefetched && !tickRequests.busy) {
    fetchAhead(next);
  }
  if (due) {
    paint();
  }
  animation = requestAnimationFrame(advance);
}

export function pause() {
  cancelAnimationFrame(animation);
  playing = false;
  prefetched = null;
  changed();
}

export async function togglePlay() {
  if (playing) {
    pause();
    return;
  }
  const isAtEnd = state.address.tick >= session.last || (!tickRequests.busy && state.tickView?.next === undefined);
  state.address = { ...state.address, tick: isAtEnd ? session.first : state.address.tick, phase: "" };
  await load(); // replaces any pending request
  Object.assign(clock, { tick: state.address.tick, time: performance.now() });
  cancelAnimationFrame(animation);
  animation = requestAnimationFrame(advance);
  playing = true;
  changed();
}

/** @param {number} by places in the list of speeds */
export function changeSpeed(by) {
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), speed.length - 1);
}

/**
 * Throttles a painter of text during playback. Nobody reads that fast, and the map needs the time.
 * @param {(tickView: TickView) => void} painter
 * @returns {(tickView: TickView) => void}
 */
export function forReading(painter) {
  const interval = 120;
  let painted = 0;
  return (tickView) => {
    if (!playing || performance.now() - painted >= interval) {
      painted = performance.now();
      painter(tickView);
    }
  };
}
