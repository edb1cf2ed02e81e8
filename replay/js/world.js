// What a replay and a match have in common.

import { readGame, readView } from "./draw/view.js";

/** The side whose view has no fog. */
export const everything = -1;

export class World {
  #engine;
  #side;

  /**
   * @param {import("./engine.js").Engine} engine
   * @param {number} side whose view is the default
   */
  constructor(engine, side) {
    this.#engine = engine;
    this.#side = side;
    this.game = readGame(engine.call("game"));
  }

  /** @returns {number} */
  get tick() {
    return this.#engine.call("tick");
  }

  /** @returns {string} */
  get hash() {
    return this.#engine.call("hash");
  }

  view(side = this.#side) {
    return readView(this.#engine.call("view", finite("the side", side)));
  }

  /** @type {(x: number, z: number) => number} */
  groundHeight(x, z) {
    return this.#engine.call("groundHeight", finite("x", x), finite("z", z));
  }

  /** @type {(type: string | number, x: number, z: number) => boolean} */
  canBuild(type, x, z) {
    return this.#engine.call("canBuild", String(typeName(this.game, type)), finite("x", x), finite("z", z));
  }
}

/**
 * Returns the name of a unit type that is given by its index in the game, and any other value as it is.
 * @param {import("./draw/view.js").Game} game
 * @param {unknown} type
 */
export function typeName(game, type) {
  if (typeof type !== "number") return type;
  if (!game.units[type]) throw new RangeError(`there is no unit type ${type}; the game has ${game.units.length}`);
  return game.units[type].name;
}

/**
 * Returns an argument that must be a number.
 * @param {string} what
 * @param {unknown} value
 */
export function finite(what, value) {
  if (Number.isFinite(value)) return value;
  const found = typeof value === "number" ? value : `of the type ${typeof value}`;
  throw new TypeError(`${what} is ${found}; want a finite number`);
}

/**
 * Refuses an option that is misspelt.
 * @param {object} options
 * @param {string[]} known
 */
export function checkOptions(options, known) {
  if (typeof options !== "object" || options === null) throw new TypeError("the options must be an object");
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new TypeError(`there is no option "${unknown}"; use ${known.join(", ")}`);
}
