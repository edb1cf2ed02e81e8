// A replay file. wasm/replay.go runs it.

import { Engine } from "./engine.js";
import { checkOptions, everything, finite, World } from "./world.js";

/** @type {typeof import("./index.js").open} */
export async function open(bytes, options = {}) {
  checkOptions(options, ["allowPartial"]);
  const file = copyOf(bytes); // the caller may reuse its bytes while the engine starts
  const engine = await Engine.start();
  engine.stopTimers();
  return new Replay(engine, engine.call("open", file, Boolean(options.allowPartial)));
}

/** @param {unknown} bytes */
function copyOf(bytes) {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice();
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes.slice(0));
  throw new TypeError("open takes the bytes of a .rep file, as a Uint8Array or an ArrayBuffer");
}

class Replay extends World {
  #engine;

  /**
   * @param {Engine} engine
   * @param {{first: number, last: number}} ticks
   */
  constructor(engine, { first, last }) {
    super(engine, everything);
    this.#engine = engine;
    this.first = first;
    this.last = last;
  }

  /** @param {number} tick */
  seek(tick) {
    this.#engine.call("seek", finite("the tick", tick));
  }

  /** @returns {boolean} */
  step() {
    return this.#engine.call("step");
  }

  close() {
    this.#engine.stop(new Error("the replay is closed"));
  }
}
