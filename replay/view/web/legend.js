// Explains the marks that are on the map now.

import { ground } from "./camera.js";
import { element, h, render } from "./dom.js";
import { gridStep } from "./grid.js";
import { teamColour, teamOf } from "./teams.js";
import { colour } from "./theme.js";

/** The legend names so many teams at most. */
const namedTeams = 16;

/**
 * @param {string} sign the classes that draw it
 * @param {string} meaning
 */
const key = (sign, meaning) => h("span", {}, h(`i.${sign}`), meaning);

/** @param {string} team */
function swatch(team) {
  const square = h("rect", { width: 10, height: 10, rx: 2, fill: colour(teamColour(team)) });
  return h("span", {}, h("svg", { viewBox: "0 0 10 10" }, square), /^-?\d+$/.test(team) ? `side ${team}` : team);
}

/**
 * @param {TickView} tickView
 * @param {number} zoom
 * @param {boolean} isSplit
 */
export function drawLegend(tickView, zoom, isSplit) {
  const spots = tickView.sides.find((side) => side.known)?.spots ?? [];
  const teams = [...new Set(spots.filter((spot) => !spot.minor).map(teamOf))];
  teams.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const hasTeams = ground || teams.some((team) => team !== "0" && team !== "no team");
  const differs = tickView.difference?.result === "different";
  const plan = tickView.sides.find((side) => side.plan)?.plan;
  const step = Number(gridStep(zoom, ground).toPrecision(6));
  render(
    element("legend"),
    hasTeams ? teams.slice(0, namedTeams).map(swatch) : [],
    teams.length > namedTeams && h("span", {}, `${teams.length - namedTeams} more`),
    differs && key("ring", "differs"),
    differs && !isSplit && tickView.sides.every((side) => side.known) && key("ghost", "place in b"),
    plan?.orders && key("line.orders", "orders"),
    plan?.route && key("line.route", "route"),
    plan?.targets && key("line.target", "target"),
    key("square", `grid ${step}${ground ? " wu" : ""}`),
  );
}
