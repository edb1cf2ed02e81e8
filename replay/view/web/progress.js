// Asks the server how far its work has come, and so also notices soon when it stops.

import { ask, lost } from "./api.js";
import { element, typed } from "./dom.js";
import { changeSearch, histories } from "./history.js";
import { changed, load, pictures, state } from "./store.js";
import { refreshTimeline } from "./timeline.js";

/** How often it looks at the page's requests, and how long one may take unremarked, in milliseconds. */
const glance = 150;

/** How often it asks while the user is not waiting. */
const pulse = 1000;

let lastAsked = -pulse;
let surveyed = -1;

/** @param {import("./api.js").Latest} requests */
const isSlow = (requests) => requests.busy && performance.now() - requests.since > glance;

/** @param {Status} status */
function drawProgress(status) {
  const isSeeking = isSlow(pictures);
  const text = isSeeking ? `Running to tick ${state.address.tick}` : changeSearch;
  element("progress").hidden = !isSeeking && !(changeSearch && isSlow(histories));
  element("progress-text").textContent = text;
  typed("progress-bar", HTMLProgressElement).value = isSeeking ? status.seek : status.history;
  if (isSlow(histories)) {
    state.historyRead = status.history;
    changed();
  }
}

/** @param {number} percent */
async function noteSurvey(percent) {
  if (percent === surveyed || !state.picture) {
    return;
  }
  surveyed = percent;
  await refreshTimeline();
  element("survey").textContent = percent < 100 ? `Scanning for deaths: ${percent}%` : "";
  element("survey").dataset.percent = String(percent);
  if (state.picture?.absence && state.picture.absence.last === undefined && !pictures.busy) {
    await load(); // the server may know by now when the selected unit died
  }
}

export async function watchProgress() {
  while (!lost) {
    const isDue = performance.now() - lastAsked > (surveyed < 100 ? pulse / 4 : pulse);
    const isWaiting = isSlow(pictures) || isSlow(histories);
    const status = (isWaiting || isDue) && (await ask("status"));
    if (status) {
      drawProgress(status);
    } else {
      element("progress").hidden = true;
    }
    if (status && isDue) {
      lastAsked = performance.now();
      noteSurvey(status.survey);
    }
    await new Promise((resolve) => setTimeout(resolve, glance));
  }
  element("progress").hidden = true;
}
