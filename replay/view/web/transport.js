// The playback controls: steps, the box for a tick, and the phases.

import { notATick, parseTick } from "./address.js";
import { classes, element, h, render, typed } from "./dom.js";
import { link } from "./links.js";
import { pause, playing } from "./player.js";
import { changed, go, notify, noun, onChange, session, state } from "./store.js";

/** The server's name for the state before the first phase. */
const start = "(start)";

const box = typed("tick", HTMLInputElement);

/** Whether the user has typed in the box since it was last filled in. */
let isEdited = false;

/**
 * Goes to a tick, with an entry in the browser's history.
 * @param {number} tick
 */
export function jump(tick) {
  pause();
  return go({ tick, phase: "" }, { remember: true });
}

/**
 * Goes on or back by some ticks, and further if that one has no state.
 * @param {number} ticks
 * @param {boolean} isHeld whether a key that is held down repeats the step; Back undoes all of those at once
 */
export function step(ticks, isHeld) {
  pause();
  const tick = Math.min(Math.max(state.address.tick + ticks, session.first), session.last);
  go({ tick }, { near: ticks > 0 ? "after" : "before", remember: !isHeld });
}

export function togglePhases() {
  pause();
  go({ phase: state.address.phase ? "" : start }, { remember: true });
}

/**
 * Goes to the next phase or the one before, and from the last into the next tick.
 * @param {1 | -1} way
 */
export function stepPhase(way) {
  const names = state.tickView?.phases?.map((phase) => phase.name);
  const { tick, phase } = state.address;
  if (!names || !phase) {
    togglePhases();
    return;
  }
  pause();
  const next = names[names.indexOf(phase) + way];
  if (next) {
    go({ phase: next }, { remember: true });
  } else if (tick + way > session.first && tick + way <= session.last) {
    go({ tick: tick + way, phase: way > 0 ? names[1] : names.at(-1) }, { remember: true });
  }
}

/** @param {TickView} tickView */
function drawPhases(tickView) {
  element("phases").hidden = !tickView.phases;
  element("phase-mode").setAttribute("aria-pressed", String(tickView.phase !== ""));
  const chips = (tickView.phases ?? []).map(({ name, changes, differs }) => {
    const chip = link({ phase: name }, name, changes && h("i.changes", {}, "●"), differs && h("i.differs", {}, "≠"));
    const remarks = [changes && "It changes the selected row.", differs && "The runs differ at its end."];
    chip.setAttribute("class", classes({ current: name === tickView.phase }) || "");
    chip.setAttribute("title", remarks.filter(Boolean).join(" "));
    return chip;
  });
  render(element("phases"), chips);
}

const agreements = { same: "= same", different: "≠ different", unknown: "? not compared" };

/** @param {TickView} tickView */
function draw(tickView) {
  if (document.activeElement !== box) {
    box.value = String(tickView.tick);
  }
  const result = tickView.difference?.result;
  element("clock").textContent = [`of ${session.last}`, tickView.clock].filter(Boolean).join(" · ");
  element("agreement").textContent = result ? agreements[result] : "";
  element("agreement").className = result ?? "";
  element("play").classList.toggle("on", playing);
  element("play").setAttribute("aria-label", playing ? "Pause" : "Play");
  drawPhases(tickView);
}

function takeTick() {
  changed();
  if (!isEdited) {
    return;
  }
  isEdited = false;
  const tick = parseTick(box.value);
  if (tick === null) {
    notify(notATick(box.value));
  } else {
    jump(tick);
  }
}

box.addEventListener("focus", () => {
  pause();
  box.select();
});
box.addEventListener("input", () => {
  isEdited = true;
});
box.addEventListener("blur", takeTick);
box.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    isEdited = false;
    notify("");
  } else if (event.key === "Enter") {
    box.blur();
  }
});
element("noun").textContent = noun;
element("bad").textContent = `First bad ${noun}`;
element("phase-mode").hidden = session.sides.every((side) => side.about === ""); // only a replay can be run
element("bad").hidden = session.verdict?.tick === undefined;
onChange(draw);
