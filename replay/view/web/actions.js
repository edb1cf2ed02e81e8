// All that a button or a key can do. A button names its action in data-action, and gives it its value.

import { pan, zoomBy } from "./camera.js";
import { copy } from "./clipboard.js";
import { element, typed } from "./dom.js";
import { seekChange } from "./history.js";
import { unfold } from "./inspector.js";
import { fitMap, fitUnits } from "./map.js";
import { scrollToPath, tabs } from "./panel.js";
import { changeSpeed, ticksPerSecond, togglePlay } from "./player.js";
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

/** @type {Record<string, (value: string) => void>} */
export const actions = {
  play: togglePlay,
  back: () => step(-1),
  forward: () => step(1),
  secondBack: () => step(-ticksPerSecond),
  secondForward: () => step(ticksPerSecond),
  first: () => jump(session.first),
  last: () => jump(session.last),
  firstBad: () => session.verdict?.tick !== undefined && jump(session.verdict.tick),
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
  mode: (mode) => go({ mode: mode || (state.address.mode === "split" ? "overlay" : "split") }),

  search: () => element("search").focus(),
  deselect: () => go({ select: "", follow: false }, { remember: true }),
  previousChange: () => seekChange("before"),
  nextChange: () => seekChange("after"),
  nextTab: () => changeTab(1),
  unfold,
  scrollTo: (path) => scrollToPath(path, "start"),
  copy,
  copyPath: () => (state.selected ? copy(state.selected) : notify("Select a row or a field first.")),
  copyCommand,
  copyLink,

  theme: toggleTheme,
  help: toggleHelp,
  dismiss: () => notify(""),
  reload: () => location.reload(),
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
