// A websocket whose messages Go takes one at a time. wasm/socket.go is the other end.

import { nextTask } from "./platform.js";

/**
 * What is needed of a browser's WebSocket, and all that node.js has.
 * @typedef {object} RawSocket
 * @property {((event: any) => void) | null} onopen
 * @property {((event: any) => void) | null} onmessage
 * @property {((event: any) => void) | null} onclose
 * @property {(text: string) => void} send
 * @property {(code?: number) => void} close
 * @property {() => void} [terminate]
 * @property {number} readyState
 */

/** @typedef {{code: number, reason: string}} Closure */

const open = 1;
const normalClosure = 1000;
const abnormalClosure = 1006;

/** The milliseconds for which a client that is behind runs ticks, before it lets the page have a turn. */
const timeSlice = 12;

/** A browser does not tell a page why. */
const unknownCause = "no host answers there, or it takes no connections from this page; see serve --origin";

export class Socket {
  /** @type {RawSocket | undefined} */
  #raw;
  /** @type {string[]} */
  #messages = [];
  /** @type {Closure | undefined} */
  #closure;
  #onChange = () => {};
  #sliceStart = 0;
  /** @type {ReturnType<typeof deferred<string | undefined>>} */
  #opened = deferred();
  /** @type {ReturnType<typeof deferred<boolean>>} */
  #closed = deferred();

  /** Resolves once the socket is open, or with the reason why it will not be. */
  opened = this.#opened.promise;

  /**
   * @param {new (url: string) => RawSocket} WebSocketClass
   * @param {string} url
   */
  constructor(WebSocketClass, url) {
    try {
      this.#raw = new WebSocketClass(url.replace(/^http/i, "ws"));
    } catch (error) {
      this.#end({ code: abnormalClosure, reason: /** @type {Error} */ (error).message });
      return;
    }
    this.#raw.onopen = () => this.#opened.resolve(undefined);
    this.#raw.onclose = (closure) => this.#end(closure);
    this.#raw.onmessage = ({ data }) => {
      this.#messages.push(String(data));
      this.#onChange();
    };
  }

  /** @param {Closure} closure */
  #end(closure) {
    this.#closure ??= closure;
    this.#opened.resolve(closure.reason || unknownCause);
    this.#closed.resolve(closure.code !== abnormalClosure);
    this.#onChange();
  }

  /** Resolves with the next message or, after the last, with how the socket was closed. */
  async next() {
    if (this.#messages.length === 0 && !this.#closure) {
      await new Promise((resolve) => {
        this.#onChange = () => resolve(undefined);
      });
    }
    // Time spent waiting counts too. A page that was busy gets its messages as a run of tasks, ahead of its timers.
    if (performance.now() - this.#sliceStart > timeSlice) {
      await nextTask();
      this.#sliceStart = performance.now();
    }
    return this.#messages.shift() ?? this.#closure;
  }

  /** @param {string} text */
  send(text) {
    if (this.#raw?.readyState === open) this.#raw.send(text);
  }

  /** Resolves with whether the host has answered. */
  close() {
    this.#raw?.close(normalClosure);
    return this.#closed.promise;
  }

  abort() {
    if (this.#raw?.terminate) this.#raw.terminate();
    else this.#raw?.close();
    this.#end({ code: abnormalClosure, reason: "" });
  }
}

/**
 * Promise.withResolvers, which Node 20 lacks.
 * @template T
 */
export function deferred() {
  /** @type {(value: T) => void} */
  let resolve = () => {};
  /** @type {(error: Error) => void} */
  let reject = () => {};
  /** @type {Promise<T>} */
  const promise = new Promise((onValue, onError) => {
    resolve = onValue;
    reject = onError;
  });
  return { promise, resolve, reject };
}
