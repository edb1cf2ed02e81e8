// All that a button or a key can do. A button names its action in data-action, and gives it its value.

import { pan, zoomBy } from "./camera.js";
import { copy } from "./clipboard.js";
import { element, typed } from "./dom.js";
import { cancelFinding, findChange, findDifference, findMark } from "./find.js";
import { unfold } from "./inspector.js";
import { fitMap, fitUnits, nextFog, selectNextUnit } from "./map.js";
import { scrollToPath, tabs } from "./panel.js";
import { changeSpeed, ticksPerSecond, togglePlay } from "./player.js";
import { findPass, findStart, stepLine } from "./stepping.js";
import { go, notify, session, state, writeURL } from "./store.js";
import { toggleTheme } from "./theme.js";
import { jump, step, stepPhase, togglePhases } from "./transport.js";

const zoomStep = 1.5;
const panStep = 80;

function toggleHelp() {
  const help = typed("help", HTMLDialogElement);
  if (help.open) {
    help.close();
  } else {
    help.showModal();
  }
}

function toggleFollow() {
  if (state.address.select === "" && !state.address.follow) {
    notify("Select a unit to follow.");
    return;
  }
  go({ follow: !state.address.follow });
}

function copyLink() {
  writeURL();
  copy(location.href);
}

function copyCommand() {
  const commands = state.tickView?.commands ?? [];
  const command = commands.find(({ name }) => name === "diff") ?? commands[0];
  return command ? copy(command.line) : notify("No command shows one state of a dump.");
}

/** @param {number} by */
function changeTab(by) {
  const current = tabs.findIndex((tab) => tab.name === state.address.tab);
  go({ tab: tabs[(current + by) % tabs.length].name });
}

/** What takes the focus in each panel. */
const panels = ["#play", "#tools button", "#search", "#source-lines", "#details", "#history button"];

/** @param {1 | -1} way */
function changePanel(way) {
  const targets = panels.map((selector) => document.querySelector(selector)).filter((e) => e?.checkVisibility());
  const homeOf = (/** @type {Element | null} */ e) => e?.closest("footer, #stage, search, #source, #details, #history");
  const current = targets.findIndex((target) => homeOf(target) === homeOf(document.activeElement));
  const next = targets.at((current < 0 ? Math.min(way, 0) : current + way) % targets.length);
  if (next instanceof HTMLElement) {
    next.focus();
  }
}

/** The value of an action whose key is held down. */
export const held = "held";

/** @type {Record<string, (value: string) => void>} */
export const actions = {
  play: togglePlay,
  back: (value) => step(-1, value === held),
  forward: (value) => step(1, value === held),
  secondBack: (value) => step(-ticksPerSecond, value === held),
  secondForward: (value) => step(ticksPerSecond, value === held),
  first: () => jump(session.first),
  last: () => jump(session.last),
  firstBad: () => session.verdict?.tick !== undefined && jump(session.verdict.tick),
  previousDeath: () => findMark("death", "before"),
  nextDeath: () => findMark("death", "after"),
  previousOrder: () => findMark("order", "before"),
  nextOrder: () => findMark("order", "after"),
  previousDifference: () => findDifference("before"),
  nextDifference: () => findDifference("after"),
  slower: () => changeSpeed(-1),
  faster: () => changeSpeed(1),
  tickBox: () => element("tick").focus(),
  phases: togglePhases,
  previousPhase: () => stepPhase(-1),
  nextPhase: () => stepPhase(1),

  zoomIn: () => zoomBy(zoomStep),
  zoomOut: () => zoomBy(1 / zoomStep),
  north: () => pan(0, -panStep),
  west: () => pan(-panStep, 0),
  south: () => pan(0, panStep),
  east: () => pan(panStep, 0),
  fitUnits,
  fitMap,
  follow: toggleFollow,
  previousUnit: (value) => selectNextUnit(-1, value === held),
  nextUnit: (value) => selectNextUnit(1, value === held),
  nextFog,
  mode: (mode) => go({ mode }),
  otherMode: () => go({ mode: state.address.mode === "split" ? "overlay" : "split" }),

  search: () => element("search").focus(),
  deselect: () => go({ select: "", follow: false }, { remember: true }),
  previousChange: () => findChange("before"),
  nextChange: () => findChange("after"),
  nextTab: () => changeTab(1),
  unfold,
  scrollTo: scrollToPath,
  copy,
  copyPath: () => (state.selected ? copy(state.selected) : notify("Select a row or a field first.")),
  copyCommand,
  copyLink,

  previousLine: (value) => stepLine("before", value === held),
  nextLine: (value) => stepLine("after", value === held),
  previousPass: (value) => findPass("before", value === held),
  nextPass: (value) => findPass("after", value === held),
  previousStart: (value) => findStart("before", value === held),
  nextStart: (value) => findStart("after", value === held),

  cancel: cancelFinding,
  previousPanel: () => changePanel(-1),
  nextPanel: () => changePanel(1),
  theme: toggleTheme,
  help: toggleHelp,
  dismiss: () => notify(""),
};

document.addEventListener("click", (event) => {
  const pressed = event.target instanceof Element ? event.target.closest("button") : null;
  if (!pressed?.dataset.action) {
    return;
  }
  if (event.detail > 0) {
    pressed.blur(); // after a click, Space plays and does not press it again
  }
  actions[pressed.dataset.action](pressed.value);
});
