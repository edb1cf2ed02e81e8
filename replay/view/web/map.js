// The map: one pane or two, and where their camera goes by itself.

import { closeZoom, corners, fit, ground, withoutStrays } from "./camera.js";
import { element, h, render, typed } from "./dom.js";
import { Projection } from "./draw/index.js";
import { drawLegend } from "./legend.js";
import { Pane } from "./pane.js";
import { selectedAmong, sprites } from "./spots.js";
import { fogs, go, notify, onChange, session, settleCamera, state, tickRequests } from "./store.js";
import { theme } from "./theme.js";

/** @typedef {import("./address.js").Camera} Camera */

const panes = session.sides.map((_, side) => new Pane(side));

/** Another game has a map from the first tick at which any row has a position. */
export let hasMap = ground !== undefined;

/** Is false if there are units, and the map shows none of them. */
export let isInSight = true;

/** @type {Camera | null} the last that the page has chosen for all the action */
let automatic = null;

/** The row that the camera last made sure to show. */
let revealed = "";

/** Whether the camera has come from the URL, and its tick is yet to be drawn. */
let isKept = false;

/** @param {TickView | null} tickView */
const spotsOf = (tickView) => (tickView?.sides[0].spots ?? []).concat(tickView?.sides[1]?.spots ?? []);

/** @param {TickView | null} tickView */
function unitsOf(tickView) {
  const units = spotsOf(tickView).filter((spot) => !spot.minor);
  return units.length > 0 || ground ? units : spotsOf(tickView);
}

/** @param {Spot[]} units */
function cameraFor(units) {
  const places = units.length > 0 ? units : corners();
  return places.length > 0 ? fit(places, panes[0]) : null;
}

export function fitUnits() {
  go({ camera: cameraFor(unitsOf(state.tickView)) ?? state.address.camera, follow: false });
}

/**
 * Selects the unit after the selected one, or the one before.
 * @param {1 | -1} way
 * @param {boolean} isHeld whether a key that is held down repeats this
 */
export function selectNextUnit(way, isHeld) {
  const names = [...new Set(unitsOf(state.tickView).map((spot) => spot.name))];
  names.sort(new Intl.Collator("en", { numeric: true }).compare);
  const { select } = state.address;
  const shown = state.tickView && selectedAmong(state.tickView, spotsOf(state.tickView))?.name;
  const current = names.indexOf(names.includes(select) ? select : (shown ?? ""));
  const next = names.at((current < 0 ? Math.min(way, 0) : current + way) % names.length);
  if (next === undefined) {
    notify("There is no unit on the map.");
    return;
  }
  go({ select: next, tab: "inspector" }, { remember: !isHeld });
}

export function fitMap() {
  if (ground) {
    go({ camera: fit(corners(), panes[0]), follow: false });
  }
}

/**
 * Returns a camera for all the action, which is the one before for as long as that holds it.
 * @param {TickView} tickView
 * @param {Spot | undefined} selected
 */
function holdAction(tickView, selected) {
  const units = withoutStrays(unitsOf(tickView)).concat(selected ?? []);
  const view = automatic && new Projection(automatic, panes[0]);
  if (view && units.every((unit) => view.shows(unit, 0))) {
    return automatic;
  }
  const room = automatic ? 0.85 : 1; // for the units to go on moving
  const fitted = cameraFor(units);
  automatic = fitted && { ...fitted, zoom: room * fitted.zoom };
  return automatic;
}

/**
 * Returns the camera for a tick view. It starts on the selection, or else holds all the action. Once the user has
 * moved it, it moves only to follow a unit or to show a new selection.
 * @param {TickView} tickView
 */
function aim(tickView) {
  const { camera, follow } = state.address;
  const path = tickView.row?.path ?? "";
  const isNew = path !== revealed;
  revealed = path;
  const isAutomatic = camera === null || camera === automatic;
  if (!isAutomatic && !follow && !isNew) {
    return camera;
  }
  const selected = selectedAmong(tickView, spotsOf(tickView));
  if (!camera && selected && ground) {
    return { x: selected.x, z: selected.z, zoom: closeZoom };
  }
  if (!camera || (isAutomatic && !follow)) {
    automatic = camera;
    return holdAction(tickView, selected);
  }
  const inner = -20;
  if (selected && (follow || !new Projection(camera, panes[0]).shows(selected, inner))) {
    return { x: selected.x, z: selected.z, zoom: camera.zoom };
  }
  return camera;
}

/** Takes the camera of the address as the user's choice, even if the selection is out of its sight. */
export function keepCamera() {
  isKept = state.address.camera !== null;
}

const fogChoice = typed("fog", HTMLSelectElement);

export function nextFog() {
  go({ fog: fogs[(fogs.indexOf(state.address.fog) + 1) % fogs.length] });
}

/** @param {TickView} tickView */
function draw(tickView) {
  const { mode, follow, fog } = state.address;
  const isSplit = mode === "split" && panes.length === 2;
  hasMap ||= spotsOf(tickView).length > 0;
  document.body.classList.toggle("no-map", !hasMap);
  document.body.classList.toggle("split", isSplit);
  fogChoice.value = fog;
  element("follow").setAttribute("aria-pressed", String(follow));
  for (const choice of element("modes").querySelectorAll("button")) {
    choice.setAttribute("aria-pressed", String((choice.value === "split") === isSplit));
  }
  for (const pane of panes) {
    pane.measure();
  }
  if (isKept && !tickRequests.busy) {
    isKept = false;
    revealed = tickView.row?.path ?? "";
  }
  if (!state.address.camera && tickRequests.busy) {
    return; // the camera is for the tick view that is being fetched
  }
  const camera = aim(tickView);
  if (!camera || !hasMap) {
    return;
  }
  if (camera !== state.address.camera) {
    settleCamera(camera);
  }
  const view = new Projection(camera, panes[0]);
  const units = unitsOf(tickView);
  isInSight = units.length === 0 || units.some((unit) => view.shows(unit, 0));
  sprites.prepare(`${camera.zoom} ${theme}`);
  for (const pane of isSplit ? panes : panes.slice(0, 1)) {
    pane.draw(tickView, camera, !isSplit);
  }
  drawLegend(tickView, camera.zoom, isSplit);
}

element("panes").append(...panes.map((pane) => pane.element));
element("modes").hidden = panes.length === 1;
element("whole").hidden = !ground;
fogChoice.hidden = !ground;
render(
  fogChoice,
  fogs.map((value) => h("option", { value }, value ? `Fog of side ${value}` : "No fog")),
);
fogChoice.addEventListener("change", () => {
  go({ fog: fogChoice.value });
  fogChoice.blur(); // for the keys to be the page's again
});
onChange(draw);
