// Draws how two runs differ. A ring marks what differs, and a dashed outline is where b has it.

import { radiusOf, trace } from "./shapes.js";
import { drawLabel, figureOf } from "./spots.js";
import { stamp } from "./sprites.js";
import { colour } from "./theme.js";

/** @typedef {import("./camera.js").Projection} Projection */

/** With more differences than this in sight, only those of units are drawn, faintly and without words. */
const few = 12;

/** With more than this, no lines join them. */
const many = 200;

/**
 * @param {Projection} view
 * @param {Spot[]} spots
 */
function differing(view, spots) {
  const all = spots.filter((spot) => spot.differs && view.shows(spot, 20));
  return all.length <= few ? { marked: all, isFew: true } : { marked: all.filter((spot) => !spot.minor), isFew: false };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Projection} view
 * @param {Spot[]} spots that the pane shows
 * @param {Spot[] | null} others the other run's, or null if those are unknown
 * @param {string} letter of the pane's run
 */
export function drawRings(pen, view, spots, others, letter) {
  const { marked, isFew } = differing(view, spots);
  for (const spot of marked) {
    const left = view.left(spot.x);
    const top = view.top(spot.z);
    const radius = 1.3 * radiusOf(spot, view.zoom) + (isFew ? 5 : 1.5);
    stamp(pen, { key: `ring ${radius} ${isFew}`, left, top, radius: radius + 1 }, (pen, left, top) => {
      pen.strokeStyle = colour(isFew ? "bad" : "faint-ring");
      pen.lineWidth = isFew ? 2 : 1;
      pen.beginPath();
      pen.arc(left, top, radius, 0, 2 * Math.PI);
      pen.stroke();
    });
    if (isFew) {
      const isAlone = others && !others.some((other) => other.name === spot.name);
      drawLabel(pen, isAlone ? `only in ${letter}` : "≠", left + (isAlone ? radius + 34 : radius), top, "bad");
    }
  }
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
  const { marked, isFew } = differing(view, ofB);
  for (const spot of marked) {
    const twin = twins.get(spot.name);
    if (twin && twin.x === spot.x && twin.z === spot.z && twin.heading === spot.heading) {
      continue;
    }
    const figure = figureOf(view, spot, "ghost");
    stamp(pen, figure, (pen, left, top) => {
      pen.strokeStyle = colour("ink");
      pen.lineWidth = 1;
      pen.setLineDash(figure.radius > 8 ? [3, 2] : []);
      trace(pen, spot, view.zoom, left, top);
      pen.stroke();
      pen.setLineDash([]);
    });
    if (twin && !spot.minor && marked.length <= many) {
      pen.strokeStyle = colour("faint");
      pen.lineWidth = 0.75;
      pen.beginPath();
      pen.moveTo(view.left(twin.x), view.top(twin.z));
      pen.lineTo(figure.left, figure.top);
      pen.stroke();
    }
    if (isFew) {
      drawLabel(pen, twin ? "b" : "only in b", figure.left, figure.top + figure.radius + 14, "ink");
    }
  }
}
