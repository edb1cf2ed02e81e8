// Sends requests to the server, and notices when it stops answering and when it returns.

/** Says why the server no longer answers, or is "". */
export let lost = "";

/** Fires "change" when `lost` changes, and "replaced" when another server answers. */
export const connection = new EventTarget();

/** The id of the server that the page was loaded from. */
let serverID = "";

/** @param {string} why */
function setLost(why) {
  if (lost !== why) {
    lost = why;
    connection.dispatchEvent(new Event("change"));
  }
}

/**
 * Returns null if the request is aborted, or the server has stopped.
 * @template T
 * @param {string} route
 * @param {(response: Response) => Promise<T>} read
 * @param {AbortSignal} [signal]
 */
async function request(route, read, signal) {
  try {
    const response = await fetch(`api/${route}`, { signal });
    if (!response.ok) {
      setLost(await response.text());
      return null;
    }
    serverID ||= response.headers.get("Viewer") ?? "";
    if (response.headers.get("Viewer") !== serverID) {
      connection.dispatchEvent(new Event("replaced"));
      return null;
    }
    const reply = await read(response);
    setLost("");
    return signal?.aborted ? null : reply;
  } catch {
    if (signal?.reason?.name === "TimeoutError") {
      setLost("The server does not answer. The page goes on once it does.");
    } else if (!signal?.aborted) {
      setLost(`The server has stopped. The page goes on once kbot-replay view runs with --listen ${location.host}.`);
    }
    return null;
  }
}

/**
 * Returns null if the request is aborted, or the server has stopped.
 * @template {keyof Replies} Route
 * @param {Route} route
 * @param {Record<string, string>} [query]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Replies[Route] | null>}
 */
export function ask(route, query = {}, signal = undefined) {
  return request(`${route}?${new URLSearchParams(query)}`, (response) => response.json(), signal);
}

/** How long the server may take for a reply that needs no work, in milliseconds. */
const patience = 4000;

/**
 * Is `ask` for such a reply.
 * @template {"session" | "status" | "timeline"} Route
 * @param {Route} route
 */
export const askQuickly = (route) => ask(route, {}, AbortSignal.timeout(patience));

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Returns the definitions and the map of a side, for readGame.
 * @param {string} letter
 */
export function askGame(letter) {
  return request(`game?side=${letter}`, async (response) => new Uint8Array(await response.arrayBuffer()));
}

/** @param {string} text in base64, as Go puts bytes in JSON */
export function bytesOf(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) {
    bytes[i] = characters.charCodeAt(i); // Uint8Array.from is many times as slow
  }
  return bytes;
}

/** @param {() => void} listener is called whenever the server answers again */
export function onReturn(listener) {
  connection.addEventListener("change", () => lost || listener());
}

/** Keeps at most one request pending. A new request aborts the one before, whose reply is never seen. */
export class Latest {
  /** @type {AbortController | null} */
  #pending = null;

  /** When the pending request began, or the first of the requests that it has replaced. */
  since = 0;

  get busy() {
    return this.#pending !== null;
  }

  drop() {
    this.#pending?.abort();
    this.#pending = null;
  }

  /**
   * @template {keyof Replies} Route
   * @param {Route} route
   * @param {Record<string, string>} query
   */
  async ask(route, query) {
    if (!this.busy) {
      this.since = performance.now();
    }
    this.drop();
    const own = new AbortController();
    this.#pending = own;
    const reply = await ask(route, query, own.signal);
    if (this.#pending !== own) {
      return null;
    }
    this.#pending = null;
    return reply;
  }
}
