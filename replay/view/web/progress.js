// Polls the server for its progress, and so also notices soon when it stops.

import { ask, lost } from "./api.js";
import { element, typed } from "./dom.js";
import { changeSearch, histories } from "./history.js";
import { changed, load, state, tickRequests } from "./store.js";
import { refreshTimeline } from "./timeline.js";

/** How often the page's requests are checked, and how long one may take without a progress bar, in milliseconds. */
const checkInterval = 150;

/** How often the server is polled while the user is not waiting. */
const pollInterval = 1000;

let lastAsked = -pollInterval;
let scanned = -1;

/** @param {import("./api.js").Latest} requests */
const isSlow = (requests) => requests.busy && performance.now() - requests.since > checkInterval;

/** @param {Status} status */
function drawProgress(status) {
  const isSeeking = isSlow(tickRequests);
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
async function showScan(percent) {
  if (percent === scanned || !state.tickView) {
    return;
  }
  scanned = percent;
  await refreshTimeline();
  element("scan").textContent = percent < 100 ? `Scanning for deaths: ${percent}%` : "";
  element("scan").dataset.percent = String(percent);
  if (state.tickView?.absence && state.tickView.absence.last === undefined && !tickRequests.busy) {
    await load(); // the server may know by now when the selected unit died
  }
}

export async function watchProgress() {
  while (!lost) {
    const isDue = performance.now() - lastAsked > (scanned < 100 ? pollInterval / 4 : pollInterval);
    const isWaiting = isSlow(tickRequests) || isSlow(histories);
    const status = (isWaiting || isDue) && (await ask("status"));
    if (status) {
      drawProgress(status);
    } else {
      element("progress").hidden = true;
    }
    if (status && isDue) {
      lastAsked = performance.now();
      showScan(status.scan);
    }
    await new Promise((resolve) => setTimeout(resolve, checkInterval));
  }
  element("progress").hidden = true;
}
