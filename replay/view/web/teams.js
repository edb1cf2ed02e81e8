// Gives each team a colour of its own.

import { ground } from "./camera.js";
import { session } from "./store.js";

/** @type {Map<string, string>} the name of each team's colour, in the order in which the teams were met */
const colours = new Map();

/** @param {Spot} spot */
export const teamOf = (spot) => spot.team ?? String(spot.side ?? 0);

/**
 * Returns the name of a team's colour. The sides of our own game have theirs by number, as in a report.
 * @param {string} team
 */
export function teamColour(team) {
  let name = colours.get(team);
  if (!name) {
    const number = ground ? Number(team) : colours.size;
    name = `side-${number}`;
    colours.set(team, name);
    if (number >= session.sideColours) {
      const goldenAngle = 137.5; // keeps any number of hues apart
      document.documentElement.style.setProperty(`--${name}`, `hsl(${number * goldenAngle} 55% 52%)`);
    }
  }
  return name;
}
