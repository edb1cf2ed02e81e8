// Polls the server for its status, and so also notices soon when it stops and when it returns.

import { askQuickly, lost, sleep } from "./api.js";
import { element, typed } from "./dom.js";
import { finding } from "./find.js";
import { histories } from "./history.js";
import { changed, load, noun, state, tickRequests } from "./store.js";
import { refreshTimeline } from "./timeline.js";

/** How often the page's requests are checked, and how long one may take without a progress bar, in milliseconds. */
const checkInterval = 150;

/** How often the server is polled while the user is not waiting. */
const pollInterval = 1000;

let lastAsked = -pollInterval;
let scanned = -1;

/** @param {{since: number} | false | null} job */
const isSlow = (job) => Boolean(job && performance.now() - job.since > checkInterval);

function drawProgress() {
  const isSeeking = isSlow(tickRequests.busy && tickRequests);
  const text = isSeeking ? `Running to ${noun} ${state.address.tick}` : finding?.text;
  element("progress").hidden = lost !== "" || !(isSeeking || isSlow(finding));
  element("cancel").hidden = isSeeking;
  element("progress-text").textContent = text ?? "";
  typed("progress-bar", HTMLProgressElement).value = state.status[isSeeking || !finding ? "seek" : finding.job];
}

async function showScan() {
  const percent = state.status.scan;
  if (percent === scanned || !state.tickView || !(await refreshTimeline())) {
    return;
  }
  scanned = percent;
  element("scan").textContent = percent < 100 ? `Scanning for deaths: ${percent}%` : "";
  element("scan").dataset.percent = String(percent);
  if (state.tickView.absence && !tickRequests.busy) {
    await load(); // the server may know by now when the selected unit died
  }
}

/** @param {boolean} isDue */
async function poll(isDue) {
  const status = await askQuickly("status");
  if (status && (String(status.notices) !== String(state.status.notices) || histories.busy)) {
    changed();
  }
  state.status = status ?? state.status;
  if (isDue) {
    lastAsked = performance.now();
  }
  if (isDue && status) {
    showScan();
  }
}

export async function watchProgress() {
  for (;;) {
    const isDue = performance.now() - lastAsked > (scanned < 100 && !lost ? pollInterval / 4 : pollInterval);
    const isWaiting = [tickRequests.busy && tickRequests, histories.busy && histories, finding].some(isSlow);
    if (isDue || (isWaiting && !lost)) {
      await poll(isDue);
    }
    drawProgress();
    await sleep(checkInterval);
  }
}
