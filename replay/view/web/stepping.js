// Steps through a thread line by line, and goes to the passes of a line and to the starts of threads.

import { choose } from "./address.js";
import { element } from "./dom.js";
import { find, finding } from "./find.js";
import { askHistory } from "./history.js";
import { lineToFind } from "./listing.js";
import { go, notify, session, state, tickRequests } from "./store.js";

/** @typedef {import("./find.js").Way} Way */

/**
 * Goes to the nearest stop that suits a query.
 * @param {string} what
 * @param {Record<string, string>} query
 * @param {boolean} isHeld whether a key that is held down repeats the search; Back undoes all of those at once
 */
function findStop(what, query, isHeld) {
  const { select, side, phase } = state.address;
  const origin = { path: select, select, side, phase, stop: String(state.address.stop) };
  /** @param {string} tick */
  const ask = async (tick) => {
    const found = await askHistory("stop", { ...query, ...origin, tick });
    if (found?.nearest) {
      go(choose(found.nearest));
    }
    return found;
  };
  /** @param {StopDestination} found */
  const arrive = ({ tick, select, stop }) => go({ tick, select, stop, side, phase: "" }, { remember: !isHeld });
  find(what, "history", ask, arrive);
}

/**
 * Opens the Script tab, unless it is open. It reports whether a search may begin.
 * @param {boolean} isHeld whether a key that is held down repeats the action, which then waits for its last search
 */
function isReady(isHeld) {
  if (state.address.tab === "script") {
    return !isHeld || !(finding || tickRequests.busy);
  }
  if (session.hasScripts) {
    go({ tab: "script" });
  } else {
    notify("Only a match of our own game has unit scripts.");
  }
  return false;
}

/**
 * @param {Way} way
 * @param {boolean} isHeld
 */
export function stepLine(way, isHeld) {
  if (isReady(isHeld)) {
    findStop(way === "after" ? "the next step" : "the previous step", { way }, isHeld);
  }
}

/**
 * Goes to the start of any of the unit's threads, which may be one that ends within its tick and so has no row.
 * @param {Way} way
 * @param {boolean} isHeld
 */
export function findStart(way, isHeld) {
  if (isReady(isHeld)) {
    findStop("the start of a thread", { way, starts: "1" }, isHeld);
  }
}

/**
 * @param {Way} way
 * @param {boolean} isHeld
 * @param {number} [number] of a line of the open file, in place of the chosen one
 */
export function findPass(way, isHeld, number) {
  if (!isReady(isHeld)) {
    return;
  }
  const place = lineToFind(number);
  if (!place) {
    notify(state.tickView?.script?.problem ?? "Click a line first.");
    return;
  }
  const { line } = choose(place);
  go({ line });
  findStop(`a pass of ${line}`, { way, file: place.file, line: String(place.line) }, isHeld);
}

element("source-lines").addEventListener("mousedown", (event) => {
  if (event.shiftKey) {
    event.preventDefault(); // it would select text
  }
});
element("source-lines").addEventListener("click", (event) => {
  const line = event.target instanceof Element && event.target.closest("[data-line]");
  const isSelectingText = !event.shiftKey && getSelection()?.isCollapsed === false;
  if (line && !isSelectingText) {
    findPass(event.shiftKey ? "before" : "after", false, Number(line.getAttribute("data-line")));
  }
});
