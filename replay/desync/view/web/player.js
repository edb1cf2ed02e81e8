// Plays the match. It asks for one frame at a time, and skips ticks rather than fall behind.

import { lost } from "./api.js";
import { typed } from "./dom.js";
import { changed, frames, go, session, state } from "./store.js";

/** For a game whose ticks stand for no set time. */
const usualRate = 30;

/** A frame that is slow to come counts for so many milliseconds at most, or each would be slower still. */
const longestWait = 250;

export const ticksPerSecond = session.ticksPerSecond || usualRate;

const speed = typed("speed", HTMLSelectElement);

export let playing = false;

/** The tick that playback has come to, at what time, and for how long it has waited for a frame. */
const clock = { tick: 0, time: 0, waited: 0 };

let request = 0;

/** @param {number} now */
function advance(now) {
  const { frame } = state;
  const elapsed = Math.min(Math.max(now - clock.time, 0), longestWait - clock.waited);
  clock.time = now;
  clock.tick += (elapsed / 1000) * ticksPerSecond * Number(speed.value);
  clock.waited = frames.busy ? clock.waited + elapsed : 0;
  if (lost || (!frames.busy && frame?.next === undefined)) {
    pause();
    return;
  }
  if (!frames.busy && frame?.next !== undefined && clock.tick >= frame.next) {
    go({ tick: Math.min(Math.floor(clock.tick), session.last), phase: "" }, { near: "before" });
  }
  request = requestAnimationFrame(advance);
}

export function pause() {
  cancelAnimationFrame(request);
  playing = false;
  changed();
}

export async function togglePlay() {
  if (playing) {
    pause();
    return;
  }
  if (state.frame?.next === undefined) {
    await go({ tick: session.first, phase: "" });
  }
  Object.assign(clock, { tick: state.address.tick, time: performance.now(), waited: 0 });
  cancelAnimationFrame(request);
  request = requestAnimationFrame(advance);
  playing = true;
  changed();
}

/** @param {number} by places in the list of speeds */
export function changeSpeed(by) {
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), speed.length - 1);
}
