// The text of the selected unit's script, with the present line marked.

import { Latest, lost } from "./api.js";
import { button, element, h, render, typed } from "./dom.js";
import { forReading } from "./player.js";
import { changed, go, onChange, state } from "./store.js";

const requests = new Latest();
const chooser = typed("source-file", HTMLSelectElement);
const lines = element("source-lines");

/** @type {Map<string, Listing>} by side and unit type */
const listings = new Map();

/** The key of the listing that was last asked for. */
let asked = "";

/** What the pane shows. A file may have thousands of lines, so they are drawn only when it changes. */
const shown = { key: "", file: "", present: "", choice: "" };

/** @param {ScriptView} script */
const keyOf = ({ side, type }) => `${side} ${type}`;

/**
 * Returns undefined until the listing has come.
 * @param {ScriptView} script
 */
export const listingOf = (script) => listings.get(keyOf(script));

/** @param {ScriptView} script */
async function fetchListing(script) {
  asked = keyOf(script);
  const listing = await requests.ask("listing", { side: script.side, type: String(script.type) });
  if (listing) {
    listings.set(keyOf(script), listing);
    changed();
  }
}

/**
 * Returns the file that the user has opened, or else that of the present line, or else the first.
 * @param {ScriptView} script
 */
function openFile(script) {
  const files = listingOf(script)?.files ?? [];
  const named = (/** @type {string | undefined} */ name) => files.find((file) => file.name === name);
  return named(state.address.file) ?? named(script.thread?.calls[0].file) ?? files.at(0);
}

/**
 * Returns undefined unless the chosen line is in a file of the script.
 * @param {ScriptView} script
 * @returns {Place | undefined}
 */
function chosenLine(script) {
  const [, file, line] = state.address.line.match(/^(.*):(\d{1,9})$/s) ?? [];
  return listingOf(script)?.files.some(({ name }) => name === file) ? { file, line: Number(line) } : undefined;
}

/**
 * Returns a line of the open file, or without a number the chosen line, or else the present one.
 * @param {number} [number]
 * @returns {Place | undefined}
 */
export function lineToFind(number) {
  const script = state.tickView?.script;
  if (number === undefined) {
    return script && (chosenLine(script) ?? script.thread?.calls[0]);
  }
  return { file: shown.file, line: number };
}

/** @param {SourceLine} line */
function row({ number, text, hasCode, heading }) {
  const own = h(
    "div",
    { "data-line": number, class: hasCode && "code" },
    h("span", {}, `${number}`),
    h("code", {}, text),
  );
  return heading ? [h("h4", {}, heading), own] : [own];
}

/** @param {number | undefined} number */
const rowOf = (number) => lines.querySelector(`[data-line="${number}"]`);

/**
 * Gives a class to some lines, and to no others.
 * @param {string} name
 * @param {(number | undefined)[]} numbers
 */
function mark(name, numbers) {
  for (const marked of lines.querySelectorAll(`.${name}`)) {
    marked.classList.remove(name);
  }
  for (const number of numbers) {
    rowOf(number)?.classList.add(name);
  }
}

/**
 * Scrolls a line to the middle, unless it is well in sight.
 * @param {Element | null} line
 */
function reveal(line) {
  const margin = 36;
  const [own, pane] = [line?.getBoundingClientRect(), lines.getBoundingClientRect()];
  if (own && (own.top < pane.top + margin || own.bottom > pane.bottom - margin)) {
    lines.scrollTop += own.top - (pane.top + pane.bottom) / 2;
  }
}

/**
 * @param {TickView} tickView
 * @param {ScriptView} script
 * @param {SourceFile | undefined} file
 */
function drawLines(tickView, script, file) {
  const [key, name] = [keyOf(script), file?.name ?? ""];
  const isNew = key !== shown.key || name !== shown.file;
  if (isNew) {
    const rows = document.createDocumentFragment(); // there may be too many for the arguments of one call
    for (const line of file?.lines ?? []) {
      rows.append(...row(line));
    }
    lines.replaceChildren(rows);
    lines.scrollTo(0, 0);
  }
  const numberOf = (/** @type {Place | undefined} */ place) => (place?.file === name ? place.line : undefined);
  const [now, ...callers] = (script.thread?.calls ?? []).map(numberOf);
  const chosen = numberOf(chosenLine(script));
  mark("present", [now]);
  mark("caller", callers);
  mark("chosen", [chosen]);
  lines.dataset.kind = script.thread?.kind ?? "wait";

  const present = `${script.thread?.path} ${now} ${script.thread?.kind && [tickView.tick, state.address.stop]}`;
  const choice = `${state.address.file} ${chosen}`;
  if (state.address.file === name && chosen !== undefined && (isNew || choice !== shown.choice)) {
    reveal(rowOf(chosen));
  } else if (isNew || present !== shown.present) {
    reveal(rowOf(now));
  }
  Object.assign(shown, { key, file: name, present, choice });
}

/**
 * @param {ScriptView} script
 * @param {Listing | undefined} listing
 */
function drawPasses(script, listing) {
  const place = lineToFind();
  const disabled = !script.canStep || !place;
  const file = place?.file !== openFile(script)?.name && ` of ${place?.file}`;
  render(
    element("source-passes"),
    place && h("span", {}, `Pass of ${listing?.noun ?? "line"} ${place.line}`, file),
    button("previousPass", "‹ Previous", { disabled, title: "By any thread of the unit (H, or Shift and a click)" }),
    button("nextPass", "Next ›", { disabled, title: "By any thread of the unit (h, or a click on the line)" }),
  );
}

/** @param {TickView} tickView */
function draw(tickView) {
  const script = state.address.tab === "script" && tickView.script?.unit ? tickView.script : undefined;
  element("source").hidden = !script;
  if (!script) {
    shown.key = ""; // a hidden pane loses its scrolling
    return;
  }
  const [listing, file] = [listingOf(script), openFile(script)];
  if (!listing && !lost && !(requests.busy && asked === keyOf(script))) {
    fetchListing(script);
  }
  render(
    chooser,
    (listing?.files ?? []).map(({ name }) => h("option", { value: name }, name)),
  );
  chooser.value = file?.name ?? "";
  render(element("source-remark"), listing?.remark);
  drawPasses(script, listing);
  drawLines(tickView, script, file);
}

chooser.addEventListener("change", () => {
  chooser.blur(); // for the keys to be the page's again
  go({ file: chooser.value }, { remember: true });
});
onChange(forReading(draw));
