// Draws how two runs differ. A ring marks what differs, and a dashed outline is where b has it.

import { drawLabel, radiusOf, trace } from "./spots.js";
import { colour } from "./theme.js";

/** @typedef {import("./camera.js").Projection} Projection */

/** With more differences than this in sight, only those of units are drawn, faintly and without words. */
const few = 12;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Projection} view
 * @param {Spot[]} spots that the pane shows
 * @param {Spot[] | null} others the other run's, or null if those are unknown
 * @param {string} letter of the pane's run
 */
export function drawRings(pen, view, spots, others, letter) {
  const marked = spots.filter((spot) => spot.differs && view.shows(spot, 20));
  const isFew = marked.length <= few;
  pen.strokeStyle = colour("bad");
  pen.lineWidth = isFew ? 2 : 1;
  pen.globalAlpha = isFew ? 1 : 0.65;
  for (const spot of marked.filter((spot) => isFew || !spot.minor)) {
    const left = view.left(spot.x);
    const top = view.top(spot.z);
    const radius = 1.3 * radiusOf(spot, view.zoom) + (isFew ? 5 : 1.5);
    pen.beginPath();
    pen.arc(left, top, radius, 0, 2 * Math.PI);
    pen.stroke();
    if (isFew) {
      const isAlone = others && !others.some((other) => other.name === spot.name);
      drawLabel(pen, isAlone ? `only in ${letter}` : "≠", left + radius + (isAlone ? 36 : 13), top, "bad");
    }
  }
  pen.globalAlpha = 1;
}

/**
 * Draws b's differing spots over a's, each with a line to its twin.
 * @param {CanvasRenderingContext2D} pen
 * @param {Projection} view
 * @param {Spot[]} ofA
 * @param {Spot[]} ofB
 */
export function drawGhosts(pen, view, ofA, ofB) {
  const twins = new Map(ofA.filter((spot) => spot.differs).map((spot) => [spot.name, spot]));
  const differing = ofB.filter((spot) => spot.differs && view.shows(spot, 20));
  const isFew = differing.length <= few;
  pen.strokeStyle = colour("ink");
  pen.lineWidth = 1;
  for (const spot of differing.filter((spot) => isFew || !spot.minor)) {
    const twin = twins.get(spot.name);
    const radius = radiusOf(spot, view.zoom);
    if (twin && twin.x === spot.x && twin.z === spot.z && twin.heading === spot.heading) {
      continue;
    }
    pen.setLineDash(radius > 6 ? [3, 2] : []);
    trace(pen, view, spot);
    pen.stroke();
    pen.setLineDash([]);
    if (twin && !spot.minor) {
      pen.globalAlpha = 0.35;
      pen.beginPath();
      pen.moveTo(view.left(twin.x), view.top(twin.z));
      pen.lineTo(view.left(spot.x), view.top(spot.z));
      pen.stroke();
      pen.globalAlpha = 1;
    }
    if (isFew) {
      drawLabel(pen, twin ? "b" : "only in b", view.left(spot.x), view.top(spot.z) + radius + 16, "ink");
    }
  }
}
