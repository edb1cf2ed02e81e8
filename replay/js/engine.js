// An instance of the WebAssembly module, whose source is in wasm/. Each replay and each match has its own,
// so that none can harm another, and its memory is collected with it.

import { nextTask, readFile } from "./platform.js";
import goClass from "./wasm_exec.js";

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

function compile() {
  compiled ??= readFile(new URL("kbot.wasm", import.meta.url))
    .then((bytes) => WebAssembly.compile(bytes))
    .catch((error) => {
      compiled = undefined; // so that a later call tries again
      throw error;
    });
  return compiled;
}

export class Engine {
  /** The functions that Go has exported. @type {Record<string, (...args: unknown[]) => unknown>} */
  #exported = {};
  /** Go's pending timers, or undefined once it gets no more. @type {Set<ReturnType<typeof setTimeout>> | undefined} */
  #timers = new Set();
  /** Why the engine takes no more calls. @type {Error | undefined} */
  #stopped;
  /** Is called if the engine stops. @type {(why: Error) => void} */
  onStop = () => {};

  static async start() {
    const engine = new Engine();
    const Go = goClass(
      engine.#globals(),
      (wake, delay) => engine.#setTimer(wake, delay),
      (timer) => engine.#clearTimer(timer),
    );
    const go = new Go();
    go.exit = () => engine.stop(new Error("the engine has crashed, as it does when it runs out of memory"));
    go.run(await WebAssembly.instantiate(await compile(), go.importObject)).catch((error) => engine.stop(error));
    return engine;
  }

  /** What Go sees as the global object. The real one stays as it is. */
  #globals() {
    return {
      ...{ Array, Date, Error, JSON, Object, TextDecoder, TextEncoder, Uint8Array, console, crypto, performance },
      exported: this.#exported,
      /** @param {Error} why */
      stop: (why) => this.stop(why),
      /** @type {(promise: Promise<unknown>, deliver: (value: unknown) => void) => void} */
      whenResolved: (promise, deliver) => void promise.then((value) => this.#enter(() => deliver(value))),
    };
  }

  /**
   * Calls a function that Go has exported, and throws its error.
   * @param {string} name
   * @param {unknown[]} args
   * @returns {any}
   */
  call(name, ...args) {
    const result = this.#enter(() => this.#exported[name](...args));
    if (this.#stopped) throw this.#stopped;
    if (result instanceof Error) throw result;
    return result;
  }

  /**
   * Runs Go, unless it has stopped. An exception through Go's stack leaves it unsound, and so stops it.
   * @param {() => unknown} run
   */
  #enter(run) {
    try {
      return this.#stopped ? undefined : run();
    } catch (cause) {
      this.stop(new Error(`the engine has crashed: ${cause}`, { cause }));
    }
  }

  /**
   * Go sets each timer from the one before, and a hidden tab runs such a chain only once a minute. A new task
   * breaks the chain.
   * @param {() => void} wake
   * @param {number} delay
   */
  #setTimer(wake, delay) {
    if (!this.#timers) return undefined;
    const timer = setTimeout(async () => {
      await nextTask();
      if (this.#timers?.delete(timer)) this.#enter(wake);
    }, delay);
    this.#timers.add(timer);
    return timer;
  }

  /** @param {ReturnType<typeof setTimeout>} timer */
  #clearTimer(timer) {
    clearTimeout(timer);
    this.#timers?.delete(timer);
  }

  /** Leaves Go to run only when it is called, so that it keeps no Node program alive. */
  stopTimers() {
    for (const timer of this.#timers ?? []) clearTimeout(timer);
    this.#timers = undefined;
  }

  /**
   * Lets go of the instance. Later calls throw an error.
   * @param {Error} why
   */
  stop(why) {
    if (this.#stopped) return;
    this.#stopped = why;
    this.#exported = {};
    this.stopTimers();
    this.onStop(why);
  }
}
