// What browsers and Node do differently.

/** The module node.js in Node, and undefined in a browser. */
const inNode = () => ("process" in globalThis && process.versions?.node ? import("./node.js") : undefined);

/**
 * @param {URL} url
 * @returns {Promise<BufferSource>}
 */
export async function readFile(url) {
  const node = await inNode();
  if (node && url.protocol === "file:") return new Uint8Array(await node.readFile(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: the server answered ${response.status}`);
  return response.arrayBuffer();
}

/** @returns {Promise<new (url: string) => import("./socket.js").RawSocket>} */
export async function webSocketClass() {
  return (await inNode())?.NodeWebSocket ?? WebSocket;
}

/**
 * Resolves in a new task, so that the page can draw and handle input first. A background tab throttles
 * timers, but not messages.
 * @returns {Promise<void>}
 */
export function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener("message", () => {
      port1.close();
      resolve();
    });
    port1.start();
    port2.postMessage(null);
  });
}
