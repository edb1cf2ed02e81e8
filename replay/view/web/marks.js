// Draws how two sides differ. A ring marks what differs, and a dashed outline is where b has it.

import { addLabel } from "./labels.js";
import { radiusOf, trace } from "./shapes.js";
import { figureOf, sprites } from "./spots.js";
import { colour } from "./theme.js";

/** @typedef {import("./draw/index.js").Projection} Projection */

/** With more differences than this in sight, only those of units are drawn, faintly and without labels. */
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
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} view
 * @param {Spot[]} spots that the pane shows
 * @param {Spot[] | null} others the other side's, or null if those are unknown
 * @param {string} letter of the pane's side
 */
export function drawRings(context, view, spots, others, letter) {
  const { marked, isFew } = differing(view, spots);
  for (const spot of marked) {
    const left = view.left(spot.x);
    const top = view.top(spot.z);
    const radius = 1.3 * radiusOf(spot, view.zoom) + (isFew ? 5 : 1.5);
    sprites.stamp(context, { key: `ring ${radius} ${isFew}`, left, top, radius: radius + 1 }, (context) => {
      context.strokeStyle = colour(isFew ? "bad" : "faint-ring");
      context.lineWidth = isFew ? 2 : 1;
      context.beginPath();
      context.arc(0, 0, radius, 0, 2 * Math.PI);
      context.stroke();
    });
    if (isFew) {
      const isAlone = others && !others.some((other) => other.name === spot.name);
      addLabel(isAlone ? `only in ${letter}` : "≠", left + (isAlone ? radius + 34 : radius), top, "bad");
    }
  }
}

/**
 * Draws b's differing spots over a's, each with a line to the same row in a.
 * @param {CanvasRenderingContext2D} context
 * @param {Projection} view
 * @param {Spot[]} ofA
 * @param {Spot[]} ofB
 */
export function drawGhosts(context, view, ofA, ofB) {
  const spotsOfA = new Map(ofA.filter((spot) => spot.differs).map((spot) => [spot.name, spot]));
  const { marked, isFew } = differing(view, ofB);
  for (const spot of marked) {
    const inA = spotsOfA.get(spot.name);
    if (inA && inA.x === spot.x && inA.z === spot.z && inA.heading === spot.heading) {
      continue;
    }
    const figure = figureOf(view, spot, "ghost");
    sprites.stamp(context, figure, (context) => {
      context.strokeStyle = colour("ink");
      context.lineWidth = 1;
      context.setLineDash(figure.radius > 8 ? [3, 2] : []);
      trace(context, spot, view.zoom);
      context.stroke();
      context.setLineDash([]);
    });
    if (inA && !spot.minor && marked.length <= many) {
      context.strokeStyle = colour("faint");
      context.lineWidth = 0.75;
      context.beginPath();
      context.moveTo(view.left(inA.x), view.top(inA.z));
      context.lineTo(figure.left, figure.top);
      context.stroke();
    }
    if (isFew) {
      addLabel(inA ? "b" : "only in b", figure.left, figure.top + figure.radius + 14, "ink");
    }
  }
}
