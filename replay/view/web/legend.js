// Explains the marks that are on the map now.

import { ground } from "./camera.js";
import { element, h, render } from "./dom.js";
import { sideColour } from "./shapes.js";
import { gridStep } from "./terrain.js";

/** The legend names so many sides at most. */
const namedSides = 8;

/**
 * @param {string} sign the classes that draw it
 * @param {string} meaning
 */
const key = (sign, meaning) => h("span", {}, h(`i.${sign}`), meaning);

/**
 * @param {TickView} tickView
 * @param {number} zoom
 * @param {boolean} isSplit
 */
export function drawLegend(tickView, zoom, isSplit) {
  const spots = tickView.sides.find((side) => side.known)?.spots ?? [];
  const sides = new Set(spots.filter((spot) => !spot.minor).map((spot) => spot.side ?? 0));
  const named = ground ? [...sides].sort((a, b) => a - b).slice(0, namedSides) : [];
  const differs = tickView.difference?.result === "different";
  const plan = tickView.sides.find((side) => side.plan)?.plan;
  const step = Number(gridStep(zoom, ground).toPrecision(6));
  render(
    element("legend"),
    named.map((side) => key(`swatch.${sideColour(side)}`, `side ${side}`)),
    differs && key("ring", "differs"),
    differs && !isSplit && tickView.sides.every((side) => side.known) && key("ghost", "place in b"),
    plan?.orders && key("line.orders", "orders"),
    plan?.route && key("line.route", "route"),
    plan?.targets && key("line.target", "target"),
    key("square", `grid ${step}${ground ? " wu" : ""}`),
  );
}
