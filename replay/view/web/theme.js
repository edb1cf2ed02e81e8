// Light and dark. The page follows the system until the user chooses.

import { element } from "./dom.js";
import { changed } from "./store.js";

const system = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<string, string>} */
const colours = new Map();

/** Either "light" or "dark". */
export let theme = "";

function apply() {
  theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  document.documentElement.style.colorScheme = theme;
  element("theme").textContent = theme === "dark" ? "Light" : "Dark";
  colours.clear();
  changed();
}

export function toggleTheme() {
  localStorage.setItem("theme", theme === "dark" ? "light" : "dark");
  apply();
}

/**
 * Returns a colour of the style sheets, as a canvas takes it.
 * @param {string} name
 */
export function colour(name) {
  let found = colours.get(name);
  if (!found) {
    const probe = element("pointer");
    probe.style.outlineColor = `var(--${name})`;
    found = getComputedStyle(probe).outlineColor;
    colours.set(name, found);
  }
  return found;
}

/**
 * Returns the red, green and blue of such a colour.
 * @param {string} name
 */
export const channels = (name) => (colour(name).match(/[\d.]+/g) ?? []).map(Number);

system.addEventListener("change", apply);
apply();
