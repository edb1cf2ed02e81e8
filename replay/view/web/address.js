// What the page shows, as it stands in the URL.

/** @typedef {import("./draw/index.js").Camera} Camera */

/**
 * @typedef {object} Address
 * @property {number} tick
 * @property {string} phase "" for the end of the tick
 * @property {string} select a path, or ""
 * @property {number} page of a long list or text, or 0 for the one that has the selection
 * @property {string} tab
 * @property {string} mode "overlay" or "split"
 * @property {string} fog the number of the side whose fog is shown, or ""
 * @property {string} side the letter of the run whose scripts are shown
 * @property {number} stop of the selected unit's threads within the tick, or 0 for none
 * @property {string} file of the unit's script, or "" for that of the present line
 * @property {string} line the chosen one, as in "tank.bos:9", or ""
 * @property {boolean} follow
 * @property {Camera | null} camera null until the map is first drawn
 */

/** @type {Address} */
export const defaults = {
  tick: 0,
  phase: "",
  select: "",
  page: 0,
  tab: "inspector",
  mode: "overlay",
  fog: "",
  side: "a",
  stop: 0,
  file: "",
  line: "",
  follow: false,
  camera: null,
};

const textKeys = /** @type {const} */ (["phase", "select", "tab", "mode", "fog", "side", "file", "line"]);
const numberKeys = /** @type {const} */ (["stop", "page"]);

/** No file has a later tick. */
const lastTick = 2 ** 32 - 1;

/**
 * Returns null for text that is not a tick.
 * @param {string} text
 */
export function parseTick(text) {
  const digits = text.trim().replace(/[, _](?=\d{3}(\D|$))/g, "");
  return /^\d+$/.test(digits) && Number(digits) <= lastTick ? Number(digits) : null;
}

/**
 * Returns an address with some changes. A page belongs to one selection in one tab, a stop to one selection at one
 * moment of one run, and an open file to one selection.
 * @param {Address} address
 * @param {Partial<Address>} changes
 * @returns {Address}
 */
export function amend(address, changes) {
  const page = "select" in changes || "tab" in changes ? 0 : address.page;
  const stop = ["select", "tick", "phase", "side"].some((key) => key in changes) ? 0 : address.stop;
  const file = "select" in changes ? "" : address.file;
  return { ...address, page, stop, file, ...changes };
}

/**
 * Returns the changes that open a file of a script, and choose a line of it.
 * @param {Place} place
 */
export const choose = ({ file, line }) => ({ file, line: `${file}:${line}` });

/** @param {Address} address */
export function format(address) {
  let hash = `#tick=${address.tick}`;
  for (const key of textKeys.filter((key) => address[key] !== defaults[key])) {
    hash += `&${key}=${address[key].toWellFormed().replace(/[^\w.:[\]-]+/gu, encodeURIComponent)}`;
  }
  for (const key of numberKeys.filter((key) => address[key] !== defaults[key])) {
    hash += `&${key}=${address[key]}`;
  }
  if (address.follow) {
    hash += "&follow=1";
  }
  if (address.camera) {
    const { x, z, zoom } = address.camera;
    const digits = Math.min(Math.max(Math.ceil(Math.log10(zoom)) + 1, 0), 20); // for a tenth of a pixel
    hash += `&camera=${x.toFixed(digits)},${z.toFixed(digits)},${zoom.toPrecision(4)}`.replaceAll("+", "");
  }
  return hash;
}

/**
 * Parses a hash that `format` has made. The problem says what is wrong with the hash, or is "".
 * @param {string} hash
 * @param {number} otherwise the tick to use if the hash has none
 */
export function parse(hash, otherwise) {
  const keys = new URLSearchParams(hash.slice(1));
  const given = keys.get("tick") ?? String(otherwise);
  const tick = parseTick(given);
  const address = { ...defaults, tick: tick ?? otherwise, follow: keys.has("follow") };
  address.page = parseTick(keys.get("page") ?? "") ?? 0;
  address.stop = parseTick(keys.get("stop") ?? "") ?? 0;
  for (const key of textKeys) {
    address[key] = keys.get(key) ?? defaults[key];
  }
  const [x, z, zoom] = (keys.get("camera") ?? "").split(",").map(Number);
  if (Number.isFinite(x + z + zoom) && zoom > 0) {
    address.camera = { x, z, zoom };
  }
  return { address, problem: tick === null ? notATick(given) : "" };
}

/** @param {string} text */
export const notATick = (text) => `“${text}” is not a tick. A tick is a whole number from 0 to ${lastTick}.`;
