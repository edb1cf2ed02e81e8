// Gives each team a colour of its own.

import { ground } from "./camera.js";
import { css, sideColour } from "./draw/palette.js";
import { session } from "./store.js";

/** @type {Map<string, string>} the name of each team's colour, in the order in which the teams were met */
const colours = new Map();

/** @param {Spot} spot */
export const teamOf = (spot) => spot.team ?? String(spot.side ?? 0);

/** Beyond so many, a field such as `owner` does not name teams. */
const mostColours = 64;

/** The number of the colour that a team of such a name should have. */
const byName = new Map(
  Object.entries({ blue: 0, orange: 1, yellow: 1, green: 2, purple: 3, cyan: 4, brown: 5, pink: 6, red: 13 }),
);

/**
 * Returns the number of a free colour. The sides of our own game have theirs by number, as in a report.
 * @param {string} team
 */
function chooseColour(team) {
  const taken = new Set(colours.values());
  let number = ground ? Number(team) : (byName.get(team.toLowerCase()) ?? 0);
  while (taken.has(`side-${number}`) && taken.size < mostColours) {
    number++;
  }
  return number;
}

/**
 * Returns the name of a team's colour.
 * @param {string} team
 */
export function teamColour(team) {
  let name = colours.get(team);
  if (!name) {
    const number = chooseColour(team);
    name = `side-${number}`;
    colours.set(team, name);
    if (number >= session.sideColours) {
      document.documentElement.style.setProperty(`--${name}`, css(sideColour([], number)));
    }
  }
  return name;
}
