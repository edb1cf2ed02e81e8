// The timeline: orders, deaths, unknown states, and the spread of a difference.

import { askQuickly } from "./api.js";
import { roundStep } from "./camera.js";
import { count, element, h, render } from "./dom.js";
import { changed, noun, session, state } from "./store.js";

const { first, last, verdict } = session;
const length = Math.max(last - first, 1);

/**
 * Returns a tick's position on the timeline, from 0 to 1000.
 * @param {number} tick
 */
export const at = (tick) => (1000 * (tick - first)) / length;

/**
 * Returns a drawing that fills its lane, 1000 wide and 1 high.
 * @param {string} name
 * @param {string} label
 * @param {(Element | false)[]} shapes
 */
function lane(name, label, shapes) {
  const attributes = { viewBox: "0 0 1000 1", preserveAspectRatio: "none", role: "img", "aria-label": label };
  return h(`svg.${name}`, attributes, shapes);
}

/**
 * Returns a lane with a bar for each mark.
 * @param {"orders" | "deaths"} kind
 */
function bars(kind) {
  const marks = state.timeline[kind];
  const most = Math.max(...marks.map((mark) => mark.count));
  const total = marks.reduce((sum, mark) => sum + mark.count, 0);
  const d = marks.map((mark) => `M${at(mark.tick)} 1v${-0.4 - 0.5 * Math.sqrt(mark.count / most)}`).join("");
  return lane(kind, count(total, kind.slice(0, -1)), [h("path", { d })]);
}

/**
 * Returns the path of some spans, each at least a tick wide.
 * @param {Span[]} spans
 * @param {number} top
 */
function strip(spans, top) {
  return spans.map(({ from, to }) => `M${Math.max(at(from - 0.5), 0)} ${top}H${Math.min(at(to + 0.5), 1000)}`).join("");
}

/**
 * Returns the lane that has a line under the ticks that differ, and a bar where their fields have been counted.
 * @param {Span[]} differing
 * @param {Mark[]} samples
 */
function spread(differing, samples) {
  const most = Math.max(...samples.map((sample) => sample.count), 1);
  const counts = samples.map((sample) => `M${at(sample.tick)} 1v${(-0.92 * sample.count) / most}`).join("");
  const label = `The ${noun}s that differ. The bars count the differing fields at some of them.`;
  return lane("spread", label, [h("path.counts", { d: counts }), h("path.differing", { d: strip(differing, 0.94) })]);
}

/**
 * Returns the lane that shows where a side's state is unknown.
 * @param {Span[]} unknown
 * @param {number} i
 */
function gaps(unknown, i) {
  const info = session.sides[i];
  const spans = [...unknown];
  if (info.first > first) {
    spans.push({ from: first, to: info.first - 1 });
  }
  if (info.last < last) {
    spans.push({ from: info.last + 1, to: last });
  }
  const d = strip(spans, 0.5);
  const ticks = spans.reduce((sum, { from, to }) => sum + to - from + 1, 0);
  const name = session.sides.length === 2 ? `${info.letter} unknown` : "unknown";
  return ticks > 0 ? [{ name, drawing: lane("gaps", `${count(ticks, noun)} unknown`, [h("path", { d })]) }] : [];
}

/** Returns the numbers above the lanes. None stands where the flag of the first bad tick does, or at the very end. */
function ruler() {
  const width = Math.max(element("track").clientWidth, 1);
  const labelTicks = (length * (7 * String(last).length + 24)) / width; // how many ticks a label is wide
  const step = Math.max(roundStep(Math.max((length * 90) / width, labelTicks)), 1);
  const flagStart = (verdict?.tick ?? Number.POSITIVE_INFINITY) - (isFlagLate ? labelTicks : 0);
  const labels = [];
  for (let tick = Math.ceil(first / step) * step; tick <= last - 0.7 * labelTicks; tick += step) {
    if (Math.abs(tick - flagStart) >= labelTicks) {
      labels.push(placed(h("span", {}, String(tick)), tick));
    }
  }
  return h("div.ruler", { "aria-hidden": true }, labels);
}

/** Whether the flag of the first bad tick stands before that tick. */
const isFlagLate = verdict?.tick !== undefined && at(verdict.tick) > 700;

/**
 * @param {HTMLElement | SVGElement} marker
 * @param {number} tick
 */
export function placed(marker, tick) {
  marker.style.left = `${at(tick) / 10}%`;
  return marker;
}

function drawLanes() {
  const rows = [
    { name: "orders", drawing: bars("orders") },
    { name: "deaths", drawing: bars("deaths") },
    ...(verdict?.differing?.length
      ? [{ name: "differs", drawing: spread(verdict.differing, verdict.spread ?? []) }]
      : []),
    ...state.timeline.unknown.flatMap(gaps),
  ];
  const markers = [];
  if (verdict?.tick !== undefined) {
    const flag = h(isFlagLate ? "div.first-bad.late" : "div.first-bad", {}, `≠ ${verdict.tick}`);
    markers.push(placed(flag, verdict.tick));
  }
  render(
    element("lane-names"),
    rows.map(({ name, drawing }) =>
      h("div", { class: drawing.classList[0], title: drawing.getAttribute("aria-label") ?? "" }, name),
    ),
  );
  element("lanes").replaceChildren(ruler(), ...rows.map((row) => row.drawing), ...markers);
}

/** Fetches what the server's scan has found so far, and reports whether it could. */
export async function refreshTimeline() {
  const timeline = await askQuickly("timeline");
  state.timeline = timeline ?? state.timeline;
  drawLanes();
  changed();
  return timeline !== null;
}

new ResizeObserver(drawLanes).observe(element("transport"));
