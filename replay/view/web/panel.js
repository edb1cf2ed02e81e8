// The tabs beside the map.

import { differences } from "./differences.js";
import { element, render } from "./dom.js";
import { events } from "./events.js";
import { inspector } from "./inspector.js";
import { link } from "./links.js";
import { forReading } from "./player.js";
import { diffReport, whyReport } from "./reports.js";
import { onChange, session, state } from "./store.js";

export const tabs = [
  { name: "inspector", title: "Inspector", draw: inspector, isThere: true },
  { name: "differences", title: "Differences", draw: differences, isThere: session.sides.length === 2 },
  { name: "events", title: "Events", draw: events, isThere: true },
  { name: "report", title: "Report", draw: diffReport, isThere: Boolean(session.verdict?.text) },
  { name: "why", title: "Why", draw: whyReport, isThere: session.why !== undefined },
].filter((tab) => tab.isThere);

const details = element("details");

/** What the panel last showed. It scrolls only when that changes. */
const shown = { tab: "", row: "", selected: "" };

/**
 * Scrolls to the line of a path, if there is one.
 * @param {string} path
 * @param {ScrollLogicalPosition} block
 */
export function scrollToPath(path, block) {
  details.querySelector(`[data-path="${CSS.escape(path)}"]`)?.scrollIntoView({ block });
}

/** Scrolls the selected line to the middle, unless it is in sight with the line below it. */
function showSelected() {
  const before = details.scrollTop;
  scrollToPath(state.selected, "nearest");
  if (details.scrollTop !== before) {
    scrollToPath(state.selected, "center");
  }
}

/** @param {TickView} tickView */
function draw(tickView) {
  const current = tabs.find((tab) => tab.name === state.address.tab) ?? tabs[0];
  const links = tabs.map((tab) => link({ tab: tab.name }, tab.title));
  links[tabs.indexOf(current)].setAttribute("aria-current", "page");
  render(element("tabs"), links);
  element("panel").dataset.tab = current.name;
  render(details, ...current.draw(tickView));

  const row = current.name === "inspector" ? (tickView.row?.path ?? "") : "";
  if (current.name !== shown.tab || row !== shown.row) {
    details.scrollTop = 0;
  }
  if (current.name !== shown.tab || state.selected !== shown.selected) {
    showSelected();
  }
  Object.assign(shown, { tab: current.name, row, selected: state.selected });
}

onChange(forReading(draw));

new ResizeObserver(showSelected).observe(details);
