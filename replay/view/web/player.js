// Plays the match. It fetches each tick while the last is on the screen, and skips ticks rather than fall behind.

import { lost } from "./api.js";
import { typed } from "./dom.js";
import { askTick, changed, load, paint, queryOf, remember, session, show, state, tickRequests } from "./store.js";

/** For a game whose ticks have no set duration. */
const defaultRate = 30;

/** After a slow reply, playback skips at most this many milliseconds. Otherwise each seek would take longer. */
const maxSkip = 250;

export const ticksPerSecond = session.ticksPerSecond || defaultRate;

/** Between states that are far apart, playback waits for at most so many ticks. Otherwise it would seem frozen. */
const longestWait = ticksPerSecond;

const speed = typed("speed", HTMLSelectElement);

export let playing = false;

/** Counts the times that the user has taken over. Whatever was waiting to move the page then gives up. */
export let takeovers = 0;

/** Whether Back leads to where this playback began. */
let isRemembered = false;

/** The tick that playback has come to, with its fraction, and when. */
const clock = { tick: 0, time: 0 };

/** @type {{tickView: TickView, select: string, fog: string, wanted: string} | null} a reply whose tick is not due yet */
let prefetched = null;

let animation = 0;

/** Returns the speed in ticks a millisecond. */
const rate = () => (ticksPerSecond * Number(speed.value)) / 1000;

/** Returns what the user wants to see of any tick. */
const wanted = () => JSON.stringify(queryOf({ ...state.address, tick: 0 }));

/** @param {number} next the first tick after the one that is shown */
async function fetchAhead(next) {
  const tick = Math.min(Math.max(next, Math.floor(clock.tick)), session.last);
  const query = { ...queryOf({ ...state.address, tick }), near: "before" };
  const [own, request] = [takeovers, { select: query.select, fog: query.fog, wanted: wanted() }];
  const tickView = await askTick(query, Number.POSITIVE_INFINITY);
  prefetched = tickView && own === takeovers ? { tickView, ...request } : null;
}

function rememberStart() {
  if (!isRemembered) {
    isRemembered = true;
    remember();
  }
}

/** @param {number} now */
function advance(now) {
  if (prefetched && prefetched.wanted !== wanted()) {
    prefetched = null;
  }
  const coming = state.tickView?.next ?? 0;
  const onTime = clock.tick + Math.max(now - clock.time, 0) * rate();
  clock.tick = Math.min(Math.max(onTime, coming - longestWait), coming + maxSkip * rate());
  clock.time = now;
  const due = prefetched && prefetched.tickView.tick <= clock.tick ? prefetched : null;
  if (due) {
    prefetched = null;
    rememberStart();
    show(due.tickView, due);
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
  takeovers++;
  playing = false;
  prefetched = null;
  changed();
}

export async function togglePlay() {
  const wasPlaying = playing;
  pause();
  if (wasPlaying) {
    return;
  }
  const own = takeovers;
  const isAtEnd = state.address.tick >= session.last || (!tickRequests.busy && state.tickView?.next === undefined);
  playing = true;
  isRemembered = false;
  if (isAtEnd || state.address.phase !== "" || state.address.stop > 0) {
    rememberStart();
  }
  state.address = { ...state.address, tick: isAtEnd ? session.first : state.address.tick, phase: "", stop: 0 };
  await load(); // replaces any pending request
  if (own === takeovers) {
    Object.assign(clock, { tick: state.address.tick, time: performance.now() });
    animation = requestAnimationFrame(advance);
  }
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

speed.addEventListener("change", () => speed.blur()); // for the keys to be the page's again
