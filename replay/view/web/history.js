// The history of the selected field.

import { Latest, lost } from "./api.js";
import { button, classes, element, h, render } from "./dom.js";
import { tickLink } from "./links.js";
import { forReading } from "./player.js";
import { changed, noun, onChange, session, state } from "./store.js";

/** The server reads one history at a time, and looks for a change or a stop in the same way. */
export const histories = new Latest();

/** @type {FieldHistory | null} */
let history = null;

/** The path whose history is being fetched, or whose change is being looked for. */
let asked = "";

/**
 * @template {"history" | "change" | "stop"} Route
 * @param {Route} route
 * @param {Record<string, string> & {path: string}} query
 */
export function askHistory(route, query) {
  asked = query.path;
  return histories.ask(route, query);
}

/** @param {TickView} tickView */
async function fetchHistory(tickView) {
  history = (await askHistory("history", { path: state.selected, tick: String(tickView.tick) })) ?? history;
  changed();
}

/**
 * Draws each run as a line, which has a gap wherever a state is unknown.
 * @param {FieldHistory} history
 * @param {number} tick
 */
function chart({ from, to, runs, range }, tick) {
  /** @param {number} tick */
  const left = (tick) => (1000 * (tick - from)) / Math.max(to - from, 1);
  const lines = runs.map((own, side) => {
    const steps = (own ?? []).map((run, i, all) => {
      if (run.absent) {
        return "";
      }
      if (run.level === undefined) {
        return `M${left(run.from)} .3v.4m0 -.2H${left(run.to)}`;
      }
      const move = run.joined && all[i - 1].level !== undefined ? "L" : "M";
      return `${move}${left(run.from)} ${0.92 - 0.84 * run.level}H${left(run.to)}`;
    });
    return h(`path.${session.sides[side].letter}`, { d: steps.join("") });
  });
  const label = `Chart of ${noun}s ${from} to ${to}`;
  const attributes = { viewBox: "0 0 1000 1", preserveAspectRatio: "none", role: "img", "aria-label": label };
  const axis = [h("span", {}, `${noun} ${from}`), h("span.range", { title: range }, range), h("span", {}, String(to))];
  return [h("svg", attributes, lines, h("path.now", { d: `M${left(tick)} 0v1` })), h("div.axis", {}, axis)];
}

/**
 * Lists the changes round the current tick.
 * @param {FieldHistory} history
 * @param {number} now
 */
function list({ changes, remark }, now) {
  const listed = remark ? 3 : 4;
  const current = changes.findLastIndex((change) => change.tick <= now);
  const start = Math.max(Math.min(current - 1, changes.length - listed), 0);
  const rows = changes.slice(start, start + listed).map(({ tick, exact, values }) => {
    const cells = values.map((text, side) => {
      const { letter } = session.sides[side];
      return h("td", { title: text }, values.length === 2 && h(`b.${letter}`, {}, letter), text);
    });
    const when = h("td", {}, !exact && "by ", tickLink(tick));
    return h("tr", { class: classes({ current: tick === changes[current]?.tick }) }, when, cells);
  });
  const none = changes.length === 0 && (remark ? "No change is known. " : `It does not change in these ${noun}s.`);
  return [h("table", {}, h("tbody", {}, rows)), h("p.remark", {}, none, remark)];
}

/**
 * A row has a history only where one side lacks it, which is then the difference.
 * @param {TickView} tickView
 */
function hasHistory({ row, absence }) {
  const path = state.selected;
  if (!row || row.missing) {
    return (row || !absence) && path.includes(".") && !path.endsWith("]");
  }
  return row.groups.some((group) => (group.path === path && group.only) || group.fields.some((f) => f.path === path));
}

/** @param {TickView} tickView */
function draw(tickView) {
  const path = state.selected;
  element("history").hidden =
    !hasHistory(tickView) || !["inspector", "text", "differences"].includes(state.address.tab);
  if (element("history").hidden) {
    return;
  }
  const known = history?.path === path && history.from <= tickView.tick && tickView.tick <= history.to ? history : null;
  if (!known && !lost && !(histories.busy && asked === path)) {
    fetchHistory(tickView);
  }
  const bar = h("progress", { max: 100, value: state.status.history, "aria-label": "History read" });
  render(
    element("history"),
    h(
      "div.title",
      {},
      h("h2", { title: path }, h("bdi", {}, path)),
      h("span.label"),
      button("previousChange", "‹ Change", { "aria-label": "Previous change", title: "Previous change ([)" }),
      button("nextChange", "Change ›", { "aria-label": "Next change", title: "Next change (])" }),
    ),
    known
      ? [...chart(known, tickView.tick), ...list(known, tickView.tick)]
      : h("p.remark", {}, "Reading its history ", bar),
  );
}

onChange(forReading(draw));
