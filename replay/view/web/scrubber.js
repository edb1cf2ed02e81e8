// The scrubber, which lies over the timeline, and the marks under the pointer.

import { element, typed } from "./dom.js";
import { pause, takeovers } from "./player.js";
import { go, onChange, session, state } from "./store.js";
import { at, placed } from "./timeline.js";

const { first, last, verdict } = session;
const scrubber = typed("scrubber", HTMLInputElement);

/**
 * Returns the mark under the pointer, if there is one.
 * @param {MouseEvent} event
 * @returns {Mark | undefined}
 */
function markUnder({ clientX, clientY }) {
  const reach = 5;
  const flag = element("lanes").querySelector(".first-bad")?.getBoundingClientRect();
  const under = document.elementsFromPoint(clientX, clientY);
  if (flag && verdict?.tick !== undefined && under.some((e) => e.matches(".first-bad")) && clientY < flag.top + 15) {
    return { tick: verdict.tick, count: 1, text: verdict.title };
  }
  const kind = /** @type {const} */ (["orders", "deaths"]).find((kind) => under.some((e) => e.matches(`svg.${kind}`)));
  const { left, width } = element("track").getBoundingClientRect();
  /** @param {Mark} mark */
  const distance = (mark) => Math.abs(left + (width * at(mark.tick)) / 1000 - clientX);
  const near = (kind ? state.timeline[kind] : []).filter((mark) => distance(mark) <= reach);
  return near.sort((a, b) => distance(a) - distance(b))[0];
}

/** @param {MouseEvent} event */
function showTooltip(event) {
  const mark = event.buttons === 0 ? markUnder(event) : undefined;
  const tooltip = element("tooltip");
  tooltip.hidden = !mark;
  scrubber.classList.toggle("over", mark !== undefined);
  if (mark) {
    tooltip.textContent = mark.text ?? "";
    placed(tooltip, mark.tick).style.translate = `${-at(mark.tick) / 10}%`; // which keeps it within the track
  }
}

/** While the user drags, a new tick is asked for this often, in milliseconds. That gives most replies time to arrive. */
const scrubInterval = 60;
let scrubTimer = 0;

/** Whether Back leads to where the drag began. */
let isRemembered = false;

/** @param {number} tick */
function scrubTo(tick) {
  go({ tick, phase: "" }, { near: "before", remember: !isRemembered });
  isRemembered = true;
}

/** How many takeovers there had been at the last move of the scrubber. */
let scrubbed = 0;

scrubber.addEventListener("input", () => {
  pause();
  scrubbed = takeovers;
  placed(element("playhead"), scrubber.valueAsNumber);
  scrubTimer ||= setTimeout(
    () => {
      scrubTimer = 0;
      if (scrubbed === takeovers) {
        scrubTo(scrubber.valueAsNumber);
      }
    },
    isRemembered ? scrubInterval : 0,
  );
});

/** @type {{left: number, mark: Mark | undefined}} where the pointer went down */
let press = { left: 0, mark: undefined };

scrubber.addEventListener("pointerdown", (event) => {
  isRemembered = false;
  press = { left: event.clientX, mark: markUnder(event) };
});
scrubber.addEventListener("click", (event) => {
  const slack = 2;
  if (press.mark && Math.abs(event.clientX - press.left) <= slack) {
    pause();
    go({ tick: press.mark.tick, phase: "" }, { remember: !isRemembered });
  }
});
scrubber.addEventListener("pointermove", showTooltip);
scrubber.addEventListener("pointerleave", () => {
  element("tooltip").hidden = true;
});

Object.assign(scrubber, { min: first, max: last });
onChange(() => {
  if (scrubTimer === 0) {
    scrubber.valueAsNumber = state.address.tick;
    placed(element("playhead"), scrubber.valueAsNumber);
  }
});
