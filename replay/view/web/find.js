// Goes to the next change, death, order or difference, or to the one before.

import { Latest } from "./api.js";
import { askHistory, histories } from "./history.js";
import { pause, takeovers } from "./player.js";
import { changed, notify, state } from "./store.js";
import { jump } from "./transport.js";

/** @typedef {"before" | "after"} Way */

const finds = new Latest();

/** @type {{text: string, since: number, job: "history" | "scan"} | null} what the server is looking for */
export let finding = null;

/**
 * @template {Destination} Found
 * @param {string} what
 * @param {"history" | "scan"} job whose progress is that of the search
 * @param {(tick: string) => Promise<Found | null>} ask
 * @param {(found: Found & {tick: number}) => Promise<void>} [arrive] goes to what has been found
 */
export async function find(what, job, ask, arrive = ({ tick }) => jump(tick)) {
  pause();
  const own = { text: `Looking for ${what}`, since: performance.now(), job };
  const [asked, { tick, select }] = [takeovers, state.address];
  finding = own;
  const found = await ask(String(tick));
  finding = finding === own ? null : finding;
  changed();
  if (!found || asked !== takeovers || select !== state.address.select) {
    return;
  }
  if (found.tick !== undefined) {
    await arrive({ ...found, tick: found.tick });
  }
  if (state.address.tick === (found.tick ?? tick)) {
    notify(found.text);
  }
}

/** Aborts the search, which ends the server's work on it. */
export function cancelFinding() {
  finds.drop();
  histories.drop();
}

/** @param {Way} way */
export function findChange(way) {
  const path = state.address.select;
  if (path === "") {
    notify("Select a field, a row or a table first.");
    return;
  }
  find(`a change of ${path}`, "history", (tick) => askHistory("change", { path, tick, way }));
}

/**
 * @param {"death" | "order"} kind
 * @param {Way} way
 */
export const findMark = (kind, way) => find(`the ${kind}s`, "scan", (tick) => finds.ask("mark", { kind, tick, way }));

/** @param {Way} way */
export const findDifference = (way) => find("a difference", "scan", (tick) => finds.ask("difference", { tick, way }));
