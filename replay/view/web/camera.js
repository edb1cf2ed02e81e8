// The map's camera.

import { go, session, state } from "./store.js";

/** @typedef {import("./address.js").Camera} Camera */
/** @typedef {import("./draw/index.js").Size} Size */
/** @typedef {import("./draw/index.js").Place} Place */

/** Only our own game has a ground, and with it a known scale. */
export const { ground } = session.sides[0];

const [leastZoom, mostZoom] = ground ? [0.005, 24] : [1e-12, 1e12];

/** The zoom at which a unit and its neighbours are clear. */
export const closeZoom = ground ? 1.1 : Number.POSITIVE_INFINITY;

/**
 * Returns the camera that shows all of some places. There must be at least one.
 * @param {Place[]} places
 * @param {Size} size
 * @returns {Camera}
 */
export function fit(places, size) {
  const margin = 96;
  const box = { west: Infinity, east: -Infinity, north: Infinity, south: -Infinity };
  for (const { x, z } of places) {
    box.west = Math.min(box.west, x);
    box.east = Math.max(box.east, x);
    box.north = Math.min(box.north, z);
    box.south = Math.max(box.south, z);
  }
  const across = Math.max(size.width - margin, margin) / (box.east - box.west);
  const down = Math.max(size.height - margin, margin) / (box.south - box.north);
  const zoom = Math.min(across, down, closeZoom);
  return {
    x: box.west / 2 + box.east / 2,
    z: box.north / 2 + box.south / 2,
    zoom: Number.isFinite(zoom) ? Math.max(zoom, leastZoom) : 1,
  };
}

/**
 * Leaves out the few places that are far from all others, such as where a game parks the units that it hides.
 * @template {Place} T
 * @param {T[]} places
 */
export function withoutStrays(places) {
  if (ground || places.length < 4) {
    return places;
  }
  const [across, down] = /** @type {const} */ (["x", "z"]).map((axis) => {
    const sorted = Float64Array.from(places, (place) => place[axis]).sort();
    const few = Math.ceil(places.length / 20);
    return { least: sorted[few], most: sorted[places.length - 1 - few] };
  });
  const reach = 10 * Math.max(across.most - across.least, down.most - down.least) || Number.POSITIVE_INFINITY;
  return places.filter(({ x, z }) => Math.abs(x - across.least) <= reach && Math.abs(z - down.least) <= reach);
}

/** Returns two corners of the whole map, or none if the game has no ground. */
export function corners() {
  if (!ground) {
    return [];
  }
  return [
    { x: 0, z: 0 },
    { x: ground.columns * ground.cellSize, z: ground.rows * ground.cellSize },
  ];
}

/**
 * Moves the camera by some pixels, and so stops following.
 * @param {number} right
 * @param {number} down
 */
export function pan(right, down) {
  const { camera } = state.address;
  if (camera) {
    const { x, z, zoom } = camera;
    go({ camera: { x: x + right / zoom, z: z + down / zoom, zoom }, follow: false });
  }
}

/**
 * @param {number} factor
 * @param {Place} [about] stays where it is on the screen, unless a unit is followed
 */
export function zoomBy(factor, about) {
  const { camera, follow } = state.address;
  if (!camera) {
    return;
  }
  const zoom = Math.min(Math.max(camera.zoom * factor, leastZoom), mostZoom);
  const fixed = (!follow && about) || camera;
  const shrink = camera.zoom / zoom;
  go({ camera: { x: fixed.x + (camera.x - fixed.x) * shrink, z: fixed.z + (camera.z - fixed.z) * shrink, zoom } });
}

/**
 * Returns the least of 1, 2 or 5 times a power of ten that is not under a number.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
}
