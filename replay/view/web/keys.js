// The keyboard shortcuts, and the list of them.

import { actions, held } from "./actions.js";
import { element, h, render, typed } from "./dom.js";

/** @type {Record<string, [string, Record<string, string>][]>} by topic, what some keys do and the action of each */
const shortcuts = {
  Time: [
    ["Play or pause", { Space: "play" }],
    ["Previous or next tick", { "←": "back", "→": "forward" }],
    ["A second back or on", { "Shift ←": "secondBack", "Shift →": "secondForward" }],
    ["Slower or faster", { "<": "slower", ">": "faster" }],
    ["First or last tick", { Home: "first", End: "last" }],
    ["First bad tick", { b: "firstBad" }],
    ["Previous or next difference", { X: "previousDifference", x: "nextDifference" }],
    ["Previous or next death", { K: "previousDeath", k: "nextDeath" }],
    ["Previous or next order", { O: "previousOrder", o: "nextOrder" }],
    ["Go to a tick", { g: "tickBox" }],
    ["Show or hide the phases", { p: "phases" }],
    ["Previous or next phase", { ",": "previousPhase", ".": "nextPhase" }],
  ],
  Map: [
    ["Pan", { w: "north", a: "west", s: "south", d: "east" }],
    ["Zoom", { "+": "zoomIn", "-": "zoomOut" }],
    ["Fit all units", { f: "fitUnits" }],
    ["Fit the whole map", { m: "fitMap" }],
    ["Previous or next unit", { U: "previousUnit", u: "nextUnit" }],
    ["Follow the selected unit", { l: "follow" }],
    ["Overlay or side by side", { v: "otherMode" }],
    ["Fog of the next side, or none", { e: "nextFog" }],
    ["Light or dark", { t: "theme" }],
  ],
  Inspector: [
    ["Search", { "/": "search" }],
    ["Previous or next change", { "[": "previousChange", "]": "nextChange" }],
    ["Next tab", { n: "nextTab" }],
    ["Previous or next panel", { "Shift F6": "previousPanel", F6: "nextPanel" }],
    ["Copy the path", { c: "copyPath" }],
    ["Copy the command", { C: "copyCommand" }],
    ["Select nothing", { Esc: "deselect" }],
    ["This list", { "?": "help" }],
  ],
  Script: [
    ["Previous or next line", { J: "previousLine", j: "nextLine" }],
    ["Previous or next pass of the line", { H: "previousPass", h: "nextPass" }],
    ["Previous or next start of a thread", { Y: "previousStart", y: "nextStart" }],
  ],
};

const actionOfKey = new Map(Object.values(shortcuts).flatMap((all) => all.flatMap(([, keys]) => Object.entries(keys))));

/** @type {Record<string, string>} */
const keyNames = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", "=": "+" };

/** @param {KeyboardEvent} event */
function press(event) {
  const { target } = event;
  const name = keyNames[event.key] ?? event.key;
  const isTyping = target instanceof HTMLInputElement && target.type !== "range" && name !== "F6";
  if (isTyping && name === "Esc") {
    target.blur();
  }
  const isTheirs = name === "Space" && target instanceof HTMLButtonElement;
  const isModified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isTyping || isTheirs || isModified || (typed("help", HTMLDialogElement).open && name !== "?")) {
    return;
  }
  const action = (event.shiftKey && actionOfKey.get(`Shift ${name}`)) || actionOfKey.get(name);
  if (action) {
    event.preventDefault();
    actions[action](event.repeat ? held : "");
  }
}

/** @param {[string, Record<string, string>]} shortcut */
function describe([meaning, keys]) {
  const names = Object.keys(keys).map((key) => h("kbd", {}, key));
  return [h("dt", {}, meaning), h("dd", {}, names)];
}

document.addEventListener("keydown", press);
render(
  element("shortcuts"),
  Object.entries(shortcuts).map(([topic, all]) =>
    h("section", {}, h("h3", {}, topic), h("dl", {}, all.flatMap(describe))),
  ),
);
