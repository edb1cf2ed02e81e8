// Draws the selected unit: its ranges, orders, route and targets.

import { addLabel } from "./labels.js";
import { radiusOf } from "./shapes.js";
import { colour } from "./theme.js";

/** @typedef {import("./draw/index.js").Projection} Projection */
/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{name: string, left: number, top: number}} Pin */

/**
 * @param {Context} context
 * @param {Projection} view
 * @param {Spot} unit
 * @param {Plan} plan
 * @param {Spot[]} spots among which its targets are
 */
export function drawPlan(context, view, unit, plan, spots) {
  /** @param {List<Stop>} stops */
  const pins = (stops) =>
    (stops ?? []).flatMap((stop) => {
      const place = stop.row ? spots.find((spot) => spot.name === stop.row) : stop;
      return place ? [{ name: stop.name, left: view.left(place.x), top: view.top(place.z) }] : [];
    });
  const origin = { name: "", left: view.left(unit.x), top: view.top(unit.z) };
  context.save();
  drawRanges(context, view, origin, plan);

  const orders = pins(plan.orders);
  drawPath(context, [origin, ...orders], "good", [6, 4]);
  const route = pins(plan.route);
  drawPath(context, [origin, ...route], "route", []);
  for (const { left, top } of route) {
    context.fillRect(left - 2.5, top - 2.5, 5, 5);
  }
  for (const target of pins(plan.targets)) {
    drawPath(context, [origin, target], "bad", [2, 3]);
    drawCross(context, target);
  }
  for (const [i, order] of orders.entries()) {
    context.fillStyle = colour("good");
    context.beginPath();
    context.arc(order.left, order.top, 3.5, 0, 2 * Math.PI);
    context.fill();
    addLabel(`${i + 1} ${order.name}`, order.left, order.top + 14, "good");
  }
  context.restore();
}

/**
 * @param {Context} context
 * @param {Projection} view
 * @param {Pin} origin
 * @param {Plan} plan
 */
function drawRanges(context, view, origin, plan) {
  const leastLabelled = 40;
  for (const [i, range] of (plan.ranges ?? []).entries()) {
    const radius = range.radius * view.zoom;
    const ink = range.weapon ? "bad" : "faint";
    context.strokeStyle = colour(ink);
    context.lineWidth = 1;
    context.globalAlpha = 0.7;
    context.setLineDash(range.weapon ? [] : [2, 4]);
    context.beginPath();
    context.arc(origin.left, origin.top, radius, 0, 2 * Math.PI);
    context.stroke();
    context.globalAlpha = 1;
    if (radius > leastLabelled) {
      const angle = -1.2 + 0.45 * i; // apart, in case two are equal
      const left = origin.left + radius * Math.cos(angle);
      addLabel(`${range.name} ${Math.round(range.radius)}`, left, origin.top + radius * Math.sin(angle), ink);
    }
  }
}

/**
 * @param {Context} context
 * @param {Pin[]} pins
 * @param {string} ink
 * @param {number[]} dashes
 */
function drawPath(context, pins, ink, dashes) {
  context.strokeStyle = colour(ink);
  context.fillStyle = colour(ink);
  context.lineWidth = 2;
  context.setLineDash(dashes);
  context.beginPath();
  for (const { left, top } of pins) {
    context.lineTo(left, top);
  }
  context.stroke();
}

/**
 * @param {Context} context
 * @param {Pin} pin
 */
function drawCross(context, { left, top }) {
  const arm = 6;
  context.setLineDash([]);
  context.lineWidth = 2;
  context.beginPath();
  for (const slant of [arm, -arm]) {
    context.moveTo(left - arm, top - slant);
    context.lineTo(left + arm, top + slant);
  }
  context.stroke();
}

/**
 * Puts brackets round a spot, and its name above.
 * @param {Context} context
 * @param {Projection} view
 * @param {Spot} spot
 */
export function drawSelection(context, view, spot) {
  const left = view.left(spot.x);
  const top = view.top(spot.z);
  const half = 1.3 * radiusOf(spot, view.zoom) + 9;
  const arm = 6;
  context.strokeStyle = colour("ink");
  context.lineWidth = 1.5;
  context.beginPath();
  for (const east of [-1, 1]) {
    for (const south of [-1, 1]) {
      context.moveTo(left + east * (half - arm), top + south * half);
      context.lineTo(left + east * half, top + south * half);
      context.lineTo(left + east * half, top + south * (half - arm));
    }
  }
  context.stroke();
  addLabel(spot.name, left, top - half - 9, "ink");
}
