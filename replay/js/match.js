// A live match. wasm/match.go follows it, with the same code as the command's `join`.

import { Engine } from "./engine.js";
import { webSocketClass } from "./platform.js";
import { deferred, Socket } from "./socket.js";
import { checkOptions, finite, typeName, World } from "./world.js";

/** @import { Desync, Order, Outcome, View } from "./index.js" */

/** The milliseconds for which a match waits for its first onTick, in a program that may never call that. */
const listenerTimeout = 1000;

/** @type {typeof import("./index.js").join} */
export async function join(url, options = {}) {
  checkOptions(options, ["name", "token", "seat", "spectate", "scenario", "ready", "resync", "pokes"]);
  const { ready = true, ...forGo } = options;
  if (typeof ready !== "boolean") throw new TypeError("the option ready must be true or false");
  if (forGo.seat !== undefined) finite("the option seat", forGo.seat); // JSON would make NaN mean any seat
  forGo.token ||= crypto.getRandomValues(new Uint32Array(4)).join("-");
  const WebSocketClass = await webSocketClass();
  const session = new Session(await Engine.start(), WebSocketClass);
  try {
    session.engine.call("join", String(url), JSON.stringify(forGo), session);
    return new Match(session, await session.loaded.promise, ready);
  } catch (error) {
    session.engine.stop(/** @type {Error} */ (error));
    throw error;
  }
}

/** What Go calls as the match goes on. None of it runs a program's code while Go is on the stack. */
class Session {
  /** @type {ReturnType<typeof deferred<{side: number, inputDelay: number}>>} */
  loaded = deferred();
  /** @type {ReturnType<typeof deferred<void>>} */
  ready = deferred();
  /** @type {ReturnType<typeof deferred<Outcome>>} */
  ended = deferred();
  isOver = false;
  onTick = () => {};
  /** @type {(desync: Desync) => void} */
  onDesync = () => {};

  #WebSocketClass;
  /** @type {Socket | undefined} */
  #socket;

  /**
   * @param {Engine} engine
   * @param {ConstructorParameters<typeof Socket>[0]} WebSocketClass
   */
  constructor(engine, WebSocketClass) {
    this.engine = engine;
    this.#WebSocketClass = WebSocketClass;
    this.loaded.promise.catch(() => {}); // join does not get as far as awaiting it if an option is bad
    engine.onStop = (why) => this.end(null, why);
  }

  /** @param {string} url */
  dial(url) {
    this.#socket = new Socket(this.#WebSocketClass, url);
    return this.#socket;
  }

  /** @param {{side: number, inputDelay: number}} place */
  load(place) {
    this.loaded.resolve(place);
  }

  async tick() {
    await this.ready.promise;
    if (!this.isOver) this.onTick();
  }

  /** @param {Desync} desync */
  async desync(desync) {
    await this.ready.promise;
    this.onDesync(desync);
  }

  /** @param {Error} error one that does not end the match */
  warn(error) {
    console.warn(`kbot-replay: the host says: ${error.message}`);
  }

  /**
   * @param {Omit<Outcome, "winner" | "error"> | null} summary null if the world was never loaded, or has crashed
   * @param {Error | undefined} error
   */
  end(summary, error) {
    this.isOver = true;
    this.#socket?.abort();
    this.engine.stopTimers();
    this.loaded.reject(error ?? new Error("the match ended before it was loaded"));
    const known = summary ?? { verdict: "partial", reason: error?.message };
    this.ended.resolve({ ...known, winner: summary?.result?.winner, error });
  }
}

class Match extends World {
  #session;
  #engine;
  #isReadyOnTick;
  /** @type {Set<(view: View) => void>} */
  #tickListeners = new Set();
  /** @type {Set<(desync: Desync) => void>} */
  #desyncListeners = new Set();

  /**
   * @param {Session} session
   * @param {{side: number, inputDelay: number}} place
   * @param {boolean} isReadyOnTick
   */
  constructor(session, { side, inputDelay }, isReadyOnTick) {
    super(session.engine, side);
    this.#session = session;
    this.#engine = session.engine;
    this.#isReadyOnTick = isReadyOnTick;
    this.side = side;
    this.inputDelay = inputDelay;
    this.ended = session.ended.promise;
    session.onTick = () => {
      if (this.#tickListeners.size > 0) notify(this.#tickListeners, this.view());
    };
    session.onDesync = (desync) => {
      if (this.#desyncListeners.size > 0) notify(this.#desyncListeners, desync);
      else console.warn(`kbot-replay: the state is not the host's at tick ${desync.tick}`, desync.changes);
    };
    if (isReadyOnTick) {
      const timer = setTimeout(() => this.ready(), listenerTimeout);
      Promise.race([session.ready.promise, this.ended]).then(() => clearTimeout(timer));
    }
  }

  ready() {
    if (!this.#session.isOver) this.#engine.call("ready");
    this.#session.ready.resolve();
  }

  /** @param {(view: View) => void} listener */
  onTick(listener) {
    const stop = listen(this.#tickListeners, listener);
    // Orders that the program gives straight after this call are sent first, and so are in time for the start.
    if (this.#isReadyOnTick) queueMicrotask(() => this.ready());
    return stop;
  }

  /** @param {(desync: Desync) => void} listener */
  onDesync(listener) {
    return listen(this.#desyncListeners, listener);
  }

  /** @param {Order} order */
  order(order) {
    /** @type {ReturnType<typeof deferred<number>>} */
    const { promise, resolve, reject } = deferred();
    let awaited = 0;
    /** @type {(tick: number, error: Error | undefined, isUnanswered: boolean) => void} */
    const answer = (tick, error, isUnanswered) => {
      // Any order may be overtaken by the end of the match, and that must not kill a program that awaits none.
      if (isUnanswered) promise.catch(() => {});
      if (error) reject(error);
      else if (--awaited === 0) resolve(tick);
    };
    try {
      awaited = this.#engine.call("order", this.#orderText(order), answer);
    } catch (error) {
      reject(/** @type {Error} */ (error));
    }
    return promise;
  }

  /** @param {Order} order */
  #orderText(order) {
    const text = JSON.stringify(order, (key, value) => {
      if (key === "type") return typeName(this.game, value);
      return ArrayBuffer.isView(value) || value instanceof Set ? Array.from(/** @type {any} */ (value)) : value;
    });
    return String(text);
  }

  /** @returns {Uint8Array<ArrayBuffer>} */
  recording() {
    return this.#engine.call("recording");
  }

  leave() {
    if (!this.#session.isOver) this.#engine.call("leave");
    this.#session.ready.resolve();
    return this.ended;
  }
}

/**
 * Adds a listener, and returns a function that removes it.
 * @template T
 * @param {Set<T>} listeners
 * @param {T} listener
 */
function listen(listeners, listener) {
  if (typeof listener !== "function") throw new TypeError("a listener must be a function");
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/**
 * Calls every listener. One that throws, or whose promise rejects, is logged and stops nothing.
 * @template T
 * @param {Set<(value: T) => unknown>} listeners
 * @param {T} value
 */
function notify(listeners, value) {
  for (const listener of [...listeners]) {
    new Promise((resolve) => resolve(listener(value))).catch((error) => console.error(error));
  }
}
