// The history of the selected field, and the jumps to its changes.

import { Latest, lost } from "./api.js";
import { button, classes, element, h, render } from "./dom.js";
import { tickLink } from "./links.js";
import { forReading, pause } from "./player.js";
import { changed, notify, onChange, session, state } from "./store.js";
import { jump } from "./transport.js";

export const histories = new Latest();

/** Says which change `histories` is looking for, or is "" if it reads a history. */
export let changeSearch = "";

/** @type {FieldHistory | null} */
let history = null;

/** The path whose history is being fetched. */
let asked = "";

/** How many changes are listed around the current tick. */
const listed = 4;

/** @param {TickView} tickView */
async function fetchHistory(tickView) {
  asked = state.selected;
  changeSearch = "";
  const reply = await histories.ask("history", { path: asked, tick: String(tickView.tick) });
  history = reply ?? history;
  changed();
}

/** @param {"before" | "after"} way */
export async function seekChange(way) {
  const { select, tick } = state.address;
  if (select === "") {
    notify("Select a field first.");
    return;
  }
  pause();
  asked = select;
  changeSearch = `Looking for a change of ${select}`;
  const change = await histories.ask("change", { path: select, tick: String(tick), way });
  if (!change || state.address.tick !== tick || state.address.select !== select) {
    changed();
    return;
  }
  if (change.tick !== undefined) {
    await jump(change.tick);
  }
  notify(change.text);
}

/**
 * @param {FieldHistory} history
 * @param {number} tick
 */
function chart({ from, to, sides }, tick) {
  const numbers = sides.flatMap((points) => (points ?? []).flatMap((point) => point.value?.number ?? []));
  const least = Math.min(...numbers);
  const most = Math.max(...numbers);
  /** @param {number} tick */
  const left = (tick) => (1000 * (tick - from)) / Math.max(to - from, 1);
  /** @param {number} number */
  const top = (number) => (most > least ? 0.92 - (0.84 * (number - least)) / (most - least) : 0.5);
  const lines = sides.map((points, side) => {
    const steps = (points ?? []).map((point, i, all) => {
      if (!point.value) {
        return "";
      }
      const end = left(all[i + 1]?.tick ?? Math.min(to, session.sides[side].last));
      const { number } = point.value;
      if (number === undefined) {
        return `M${left(point.tick)} .3v.4m0 -.2H${end}`;
      }
      return `${all[i - 1]?.value ? "L" : "M"}${left(point.tick)} ${top(number)}H${end}`;
    });
    return h(`path.${session.sides[side].letter}`, { d: steps.join("") });
  });
  const label = `Chart of ticks ${from} to ${to}`;
  const attributes = { viewBox: "0 0 1000 1", preserveAspectRatio: "none", role: "img", "aria-label": label };
  /** @param {number} number */
  const brief = (number) => Number(number.toPrecision(6));
  return [
    h("svg", attributes, lines, h("path.now", { d: `M${left(tick)} 0v1` })),
    h(
      "div.axis",
      {},
      h("span", {}, `tick ${from}`),
      h("span", {}, numbers.length > 0 && (most > least ? `from ${brief(least)} to ${brief(most)}` : "constant")),
      h("span", {}, String(to)),
    ),
  ];
}

/**
 * @param {FieldHistory} history
 * @param {number} now
 */
function changes({ sides }, now) {
  const ticks = [...new Set(sides.flatMap((points) => (points ?? []).map((point) => point.tick)))];
  ticks.sort((a, b) => a - b);
  const current = ticks.findLastIndex((tick) => tick <= now);
  const start = Math.max(Math.min(current - 1, ticks.length - listed), 0);
  const rows = ticks.slice(start, start + listed).map((tick) => {
    const values = sides.map((points, side) => {
      const point = points?.findLast((point) => point.tick <= tick);
      const { letter } = session.sides[side];
      const text = !point || point.unknown ? "unknown" : (point.value?.text ?? "absent");
      return h("td", { title: text }, sides.length === 2 && h(`b.${letter}`, {}, letter), text);
    });
    return h("tr", { class: classes({ current: tick === ticks[current] }) }, h("td", {}, tickLink(tick)), values);
  });
  return h("table", {}, h("tbody", {}, rows));
}

/** @param {TickView} tickView */
function draw(tickView) {
  const path = state.selected;
  const { row } = tickView;
  const isField = row?.groups.some((group) => group.fields.some((field) => field.path === path));
  const mayBeField = (!row || row.missing) && path.includes(".") && !path.endsWith("]");
  const isShown = (isField || mayBeField) && ["inspector", "differences"].includes(state.address.tab);
  element("history").hidden = !isShown || (!row && tickView.absence !== undefined);
  if (element("history").hidden) {
    return;
  }
  const known = history?.path === path && history.from <= tickView.tick && tickView.tick <= history.to ? history : null;
  if (!known && !lost && !(histories.busy && asked === path)) {
    fetchHistory(tickView);
  }
  const bar = h("progress", { max: 100, value: state.historyRead, "aria-label": "History read" });
  render(
    element("history"),
    h(
      "div.title",
      {},
      h("h2", {}, path),
      h("span.label"),
      button("previousChange", "‹ Change", { "aria-label": "Previous change", title: "Previous change ([)" }),
      button("nextChange", "Change ›", { "aria-label": "Next change", title: "Next change (])" }),
    ),
    known
      ? [...chart(known, tickView.tick), changes(known, tickView.tick)]
      : h("p.remark", {}, "Reading its history ", bar),
  );
}

onChange(forReading(draw));
