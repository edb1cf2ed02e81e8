// The tabs beside the map.

import { differences } from "./differences.js";
import { element, render } from "./dom.js";
import { events } from "./events.js";
import { inspector } from "./inspector.js";
import { link } from "./links.js";
import { forReading } from "./player.js";
import { diffReport, whyReport } from "./reports.js";
import { script } from "./script.js";
import { onChange, session, state } from "./store.js";
import { text } from "./text.js";

export const tabs = [
  { name: "inspector", title: "Inspector", draw: inspector, isThere: true },
  { name: "text", title: "Text", draw: text, isThere: session.isText },
  { name: "differences", title: "Differences", draw: differences, isThere: session.sides.length === 2 },
  { name: "events", title: "Events", draw: events, isThere: true },
  { name: "script", title: "Script", draw: script, isThere: session.hasScripts },
  { name: "report", title: "Report", draw: diffReport, isThere: Boolean(session.verdict?.text) },
  { name: "why", title: "Why", draw: whyReport, isThere: session.why !== undefined },
].filter((tab) => tab.isThere);

const details = element("details");

/** What the panel last showed. It scrolls only when that changes. */
const shown = { list: "", mark: "" };

/**
 * Scrolls to the line of a path, if there is one.
 * @param {string} path
 */
export function scrollToPath(path) {
  details.querySelector(`[data-path="${CSS.escape(path)}"]`)?.scrollIntoView();
}

/** Scrolls the selected line to the middle, unless it is in sight with the line below it. */
function showSelected() {
  const selected = details.querySelector(`.focus, [data-path="${CSS.escape(state.selected)}"]`);
  const line = selected ?? (state.address.page > 0 ? details.querySelector("li.differs, tr.differs") : null);
  const before = details.scrollTop;
  line?.scrollIntoView({ block: "nearest" });
  if (details.scrollTop !== before) {
    line?.scrollIntoView({ block: "center" });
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

  const row = current.name === "inspector" ? tickView.row : undefined;
  const page = (tickView.text ?? row?.groups[0])?.page.number;
  const list = `${current.name} ${row?.path} ${page}`;
  const mark = `${list} ${state.selected} ${tickView.text && tickView.tick}`;
  if (list !== shown.list) {
    details.scrollTop = 0;
  }
  if (mark !== shown.mark) {
    showSelected();
  }
  Object.assign(shown, { list, mark });
}

onChange(forReading(draw));

new ResizeObserver(showSelected).observe(details);
