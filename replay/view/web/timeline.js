// The timeline: orders, deaths, the spread of a difference, and the scrubber over them.

import { ask } from "./api.js";
import { roundStep } from "./camera.js";
import { count, element, h, render, typed } from "./dom.js";
import { pause } from "./player.js";
import { go, onChange, session, state } from "./store.js";

const { first, last, verdict } = session;
const length = Math.max(last - first, 1);
const scrubber = typed("scrubber", HTMLInputElement);

/** @type {Lane[]} one for each side */
let lanes = [];

/**
 * Returns a tick's position on the timeline, from 0 to 1000.
 * @param {number} tick
 */
const at = (tick) => (1000 * (tick - first)) / length;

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
 * Returns a lane with a bar for each mark, of the first side that has any.
 * @param {"orders" | "deaths"} kind
 */
function bars(kind) {
  const marks = lanes.find((side) => side[kind])?.[kind] ?? [];
  const most = Math.max(...marks.map((mark) => mark.count));
  const total = marks.reduce((sum, mark) => sum + mark.count, 0);
  const d = marks.map((mark) => `M${at(mark.tick)} 1v${-0.4 - 0.5 * Math.sqrt(mark.count / most)}`).join("");
  return lane(kind, count(total, kind.slice(0, -1)), [h("path", { d })]);
}

/** @param {Mark[]} samples */
function spread(samples) {
  const most = Math.max(...samples.map((sample) => sample.count), 1);
  const line = samples.map((sample) => `${at(sample.tick)} ${1 - (0.92 * sample.count) / most}`).join("L");
  const area = `M${at(samples[0].tick)} 1L${line}V1z`;
  const label = `Up to ${count(most, "field")} differ`;
  return lane("spread", label, [h("path.area", { d: area }), h("path", { d: `M${line}` })]);
}

/**
 * Returns the lane that shows where a side's state is unknown.
 * @param {Lane} side
 * @param {number} i
 */
function gaps(side, i) {
  const info = session.sides[i];
  const spans = [...(side.unknown ?? [])];
  if (info.first > first) {
    spans.push({ from: first, to: info.first - 1 });
  }
  if (info.last < last) {
    spans.push({ from: info.last + 1, to: last });
  }
  const d = spans.map(({ from, to }) => `M${at(from - 0.5)} .5H${at(to + 0.5)}`).join("");
  const ticks = spans.reduce((sum, { from, to }) => sum + to - from + 1, 0);
  const name = lanes.length === 2 ? `${info.letter} unknown` : "unknown";
  return ticks > 0 ? [{ name, drawing: lane("gaps", `${count(ticks, "tick")} unknown`, [h("path", { d })]) }] : [];
}

function ruler() {
  const room = element("track").clientWidth / 90;
  const step = Math.max(roundStep(length / Math.max(room, 1)), 1);
  const labels = [];
  for (let tick = Math.ceil(first / step) * step; tick <= last; tick += step) {
    labels.push(placed(h(at(tick) > 960 ? "span.late" : "span", {}, String(tick)), tick));
  }
  return h("div.ruler", { "aria-hidden": true }, labels);
}

/**
 * @param {HTMLElement | SVGElement} marker
 * @param {number} tick
 */
function placed(marker, tick) {
  marker.style.left = `${at(tick) / 10}%`;
  return marker;
}

function drawLanes() {
  const rows = [
    { name: "orders", drawing: bars("orders") },
    { name: "deaths", drawing: bars("deaths") },
    ...(verdict?.spread ? [{ name: "fields ≠", drawing: spread(verdict.spread) }] : []),
    ...lanes.flatMap(gaps),
  ];
  const markers = [];
  if (verdict?.tick !== undefined) {
    const flag = h(at(verdict.tick) > 850 ? "div.first-bad.late" : "div.first-bad", {}, `≠ ${verdict.tick}`);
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

/** Fetches what the server's scan has found so far. */
export async function refreshTimeline() {
  lanes = (await ask("timeline")) ?? lanes;
  drawLanes();
}

/** While the user drags, a new tick is asked for this often, in milliseconds. That gives most replies time to arrive. */
const scrubInterval = 60;
let scrubTimer = 0;

/** Whether a drag is under way, which Back undoes as a whole. */
let isDragging = false;

scrubber.addEventListener("input", () => {
  pause();
  placed(element("playhead"), scrubber.valueAsNumber);
  const remember = !isDragging;
  isDragging = true;
  scrubTimer ||= setTimeout(
    () => {
      scrubTimer = 0;
      go({ tick: scrubber.valueAsNumber, phase: "" }, { near: "before", remember });
    },
    remember ? 0 : scrubInterval,
  );
});
scrubber.addEventListener("change", () => {
  isDragging = false;
});

Object.assign(scrubber, { min: first, max: last });
new ResizeObserver(drawLanes).observe(element("transport"));
onChange(() => {
  if (scrubTimer === 0) {
    scrubber.valueAsNumber = state.address.tick;
    placed(element("playhead"), scrubber.valueAsNumber);
  }
});
