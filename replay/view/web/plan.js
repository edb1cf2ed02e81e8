// Draws the selected unit: its ranges, orders, route and targets.

import { radiusOf } from "./shapes.js";
import { drawLabel } from "./spots.js";
import { colour } from "./theme.js";

/** @typedef {import("./camera.js").Projection} Projection */
/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{name: string, left: number, top: number}} Pin */

/**
 * @param {Pen} pen
 * @param {Projection} view
 * @param {Spot} unit
 * @param {Plan} plan
 * @param {Spot[]} spots among which its targets are
 */
export function drawPlan(pen, view, unit, plan, spots) {
  /** @param {List<Stop>} stops */
  const pins = (stops) =>
    (stops ?? []).flatMap((stop) => {
      const place = stop.row ? spots.find((spot) => spot.name === stop.row) : stop;
      return place ? [{ name: stop.name, left: view.left(place.x), top: view.top(place.z) }] : [];
    });
  const origin = { name: "", left: view.left(unit.x), top: view.top(unit.z) };
  pen.save();
  drawRanges(pen, view, origin, plan);

  const orders = pins(plan.orders);
  drawPath(pen, [origin, ...orders], "good", [6, 4]);
  const route = pins(plan.route);
  drawPath(pen, [origin, ...route], "route", []);
  for (const { left, top } of route) {
    pen.fillRect(left - 2.5, top - 2.5, 5, 5);
  }
  for (const target of pins(plan.targets)) {
    drawPath(pen, [origin, target], "bad", [2, 3]);
    drawCross(pen, target);
  }
  for (const [i, order] of orders.entries()) {
    pen.fillStyle = colour("good");
    pen.beginPath();
    pen.arc(order.left, order.top, 3.5, 0, 2 * Math.PI);
    pen.fill();
    drawLabel(pen, `${i + 1} ${order.name}`, order.left, order.top + 14, "good");
  }
  pen.restore();
}

/**
 * @param {Pen} pen
 * @param {Projection} view
 * @param {Pin} origin
 * @param {Plan} plan
 */
function drawRanges(pen, view, origin, plan) {
  const leastLabelled = 40;
  for (const [i, range] of (plan.ranges ?? []).entries()) {
    const radius = range.radius * view.zoom;
    const ink = range.weapon ? "bad" : "faint";
    pen.strokeStyle = colour(ink);
    pen.lineWidth = 1;
    pen.globalAlpha = 0.7;
    pen.setLineDash(range.weapon ? [] : [2, 4]);
    pen.beginPath();
    pen.arc(origin.left, origin.top, radius, 0, 2 * Math.PI);
    pen.stroke();
    pen.globalAlpha = 1;
    if (radius > leastLabelled) {
      const angle = -1.2 + 0.45 * i; // apart, in case two are equal
      const left = origin.left + radius * Math.cos(angle);
      drawLabel(pen, `${range.name} ${Math.round(range.radius)}`, left, origin.top + radius * Math.sin(angle), ink);
    }
  }
}

/**
 * @param {Pen} pen
 * @param {Pin[]} pins
 * @param {string} ink
 * @param {number[]} dashes
 */
function drawPath(pen, pins, ink, dashes) {
  pen.strokeStyle = colour(ink);
  pen.fillStyle = colour(ink);
  pen.lineWidth = 2;
  pen.setLineDash(dashes);
  pen.beginPath();
  for (const { left, top } of pins) {
    pen.lineTo(left, top);
  }
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {Pin} pin
 */
function drawCross(pen, { left, top }) {
  const arm = 6;
  pen.setLineDash([]);
  pen.lineWidth = 2;
  pen.beginPath();
  for (const slant of [arm, -arm]) {
    pen.moveTo(left - arm, top - slant);
    pen.lineTo(left + arm, top + slant);
  }
  pen.stroke();
}

/**
 * Puts brackets round a spot, and its name above.
 * @param {Pen} pen
 * @param {Projection} view
 * @param {Spot} spot
 */
export function drawSelection(pen, view, spot) {
  const left = view.left(spot.x);
  const top = view.top(spot.z);
  const half = 1.3 * radiusOf(spot, view.zoom) + 9;
  const arm = 6;
  pen.strokeStyle = colour("ink");
  pen.lineWidth = 1.5;
  pen.beginPath();
  for (const east of [-1, 1]) {
    for (const south of [-1, 1]) {
      pen.moveTo(left + east * (half - arm), top + south * half);
      pen.lineTo(left + east * half, top + south * half);
      pen.lineTo(left + east * half, top + south * (half - arm));
    }
  }
  pen.stroke();
  drawLabel(pen, spot.name, left, top - half - 9, "ink");
}
