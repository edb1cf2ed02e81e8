// Plays the match. It fetches each picture while the last is on the screen, and skips ticks rather than fall behind.

import { lost } from "./api.js";
import { typed } from "./dom.js";
import { changed, load, paint, pictures, session, show, state } from "./store.js";

/** For a game whose ticks stand for no set time. */
const usualRate = 30;

/** Playback makes up for a slow picture by so many milliseconds at most, or each would be slower than the last. */
const longestStride = 250;

export const ticksPerSecond = session.ticksPerSecond || usualRate;

const speed = typed("speed", HTMLSelectElement);

export let playing = false;

/** The tick that playback has come to, with its fraction, and when. */
const clock = { tick: 0, time: 0 };

/** @type {{picture: Picture, select: string} | null} what has come before its time */
let coming = null;

let animation = 0;

/** Is in ticks a millisecond. */
const rate = () => (ticksPerSecond * Number(speed.value)) / 1000;

/** @param {number} next the first tick after the one that is shown */
async function fetchAhead(next) {
  const { select } = state.address;
  const tick = Math.min(Math.max(next, Math.floor(clock.tick)), session.last);
  const picture = await pictures.ask("picture", { tick: String(tick), select, near: "before" });
  coming = picture && playing ? { picture, select } : null;
}

/** @param {number} now */
function advance(now) {
  if (coming && coming.select !== state.address.select) {
    coming = null;
  }
  const limit = (state.picture?.next ?? 0) + longestStride * rate();
  clock.tick = Math.min(clock.tick + Math.max(now - clock.time, 0) * rate(), limit);
  clock.time = now;
  const due = coming && coming.picture.tick <= clock.tick ? coming : null;
  if (due) {
    coming = null;
    show(due.picture, due.select);
  }
  const next = state.picture?.next;
  if (lost || next === undefined) {
    pause();
    return;
  }
  if (!coming && !pictures.busy) {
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
  coming = null;
  changed();
}

export async function togglePlay() {
  if (playing) {
    pause();
    return;
  }
  const isAtEnd = state.address.tick >= session.last || (!pictures.busy && state.picture?.next === undefined);
  state.address = { ...state.address, tick: isAtEnd ? session.first : state.address.tick, phase: "" };
  await load(); // in place of any picture that is under way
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
 * Returns a painter of text, which skips pictures during playback. Nobody reads that fast, and the map needs the time.
 * @param {(picture: Picture) => void} painter
 * @returns {(picture: Picture) => void}
 */
export function forReading(painter) {
  const interval = 120;
  let painted = 0;
  return (picture) => {
    if (!playing || performance.now() - painted >= interval) {
      painted = performance.now();
      painter(picture);
    }
  };
}
