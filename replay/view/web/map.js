// The map: one pane or two, and where their camera goes by itself.

import { closeZoom, corners, fit, ground, Projection } from "./camera.js";
import { element } from "./dom.js";
import { drawLegend } from "./legend.js";
import { Pane } from "./pane.js";
import { prepareSprites } from "./sprites.js";
import { go, onChange, session, settleCamera, state, tickRequests } from "./store.js";

const panes = session.sides.map((_, side) => new Pane(side));

/** Another game has a map from the first tick at which any row has a position. */
export let hasMap = ground !== undefined;

/** The row that the camera last made sure to show. */
let revealed = "";

/** Whether the camera has come from the URL, and its tick is yet to be drawn. */
let isKept = false;

/** @param {TickView | null} tickView */
const spotsOf = (tickView) => (tickView?.sides[0].spots ?? []).concat(tickView?.sides[1]?.spots ?? []);

/** @param {TickView | null} tickView */
function cameraForUnits(tickView) {
  const units = spotsOf(tickView).filter((spot) => !spot.minor);
  const places = units.length > 0 ? units : corners();
  return places.length > 0 ? fit(places, panes[0]) : null;
}

export function fitUnits() {
  go({ camera: cameraForUnits(state.tickView) ?? state.address.camera, follow: false });
}

export function fitMap() {
  if (ground) {
    go({ camera: fit(corners(), panes[0]), follow: false });
  }
}

/**
 * Returns the camera for a tick view. It starts on the selection, or else on all units, and
 * later moves only to follow a unit or to show a new selection.
 * @param {TickView} tickView
 */
function aim(tickView) {
  const { camera, follow } = state.address;
  const path = tickView.row?.path ?? "";
  const isNew = path !== revealed;
  revealed = path;
  if (camera && !follow && !isNew) {
    return camera;
  }
  const selected = spotsOf(tickView).find((spot) => spot.name === path);
  if (!camera) {
    return selected && ground ? { x: selected.x, z: selected.z, zoom: closeZoom } : cameraForUnits(tickView);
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

/** With more spots than this in sight, speed matters more than fractions of a pixel. */
const manySpots = 250;

/**
 * @param {TickView} tickView
 * @param {import("./address.js").Camera} camera
 */
function countInSight(tickView, camera) {
  const view = new Projection(camera, panes[0]);
  return spotsOf(tickView).filter((spot) => view.shows(spot, 0)).length;
}

/** @param {TickView} tickView */
function draw(tickView) {
  const { mode, follow } = state.address;
  const isSplit = mode === "split" && panes.length === 2;
  hasMap ||= spotsOf(tickView).length > 0;
  document.body.classList.toggle("no-map", !hasMap);
  document.body.classList.toggle("split", isSplit);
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
  if (JSON.stringify(camera) !== JSON.stringify(state.address.camera)) {
    settleCamera(camera);
  }
  prepareSprites(camera.zoom, countInSight(tickView, camera) > manySpots);
  for (const pane of isSplit ? panes : panes.slice(0, 1)) {
    pane.draw(tickView, camera, !isSplit);
  }
  drawLegend(tickView, camera.zoom, isSplit);
}

element("panes").append(...panes.map((pane) => pane.element));
element("modes").hidden = panes.length === 1;
element("whole").hidden = !ground;
for (const pane of panes) {
  pane.fetchGround();
}
onChange(draw);
