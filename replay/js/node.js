// What only Node loads. Node 20 has no WebSocket, so this has the client's side of RFC 6455, without extensions.

import { createHash, randomBytes } from "node:crypto";
import http from "node:http";
import https from "node:https";

export { readFile } from "node:fs/promises";

const opcodes = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
const codes = { protocolError: 1002, noStatus: 1005, abnormal: 1006, tooBig: 1009 };
const states = { connecting: 0, open: 1, closing: 2, closed: 3 };
const acceptSuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

/** The limit of the protocol on a host's message, in bytes. */
const maxMessage = 64 << 20;

/** The part of a browser's WebSocket that socket.js uses. */
export class NodeWebSocket {
  readyState = states.connecting;
  /** @type {((event: object) => void) | null} */
  onopen = null;
  /** @type {((event: {data: string}) => void) | null} */
  onmessage = null;
  /** @type {((event: {code: number, reason: string}) => void) | null} */
  onclose = null;

  #request;
  /** @type {import("node:stream").Duplex | undefined} */
  #stream;

  /** @param {string} url */
  constructor(url) {
    const address = new URL(url.replace(/^ws/i, "http"));
    const key = randomBytes(16).toString("base64");
    const headers = {
      Connection: "Upgrade",
      Upgrade: "websocket",
      "Sec-WebSocket-Version": 13,
      "Sec-WebSocket-Key": key,
    };
    this.#request = (address.protocol === "https:" ? https : http).get(address, { headers, agent: false });
    this.#request.on("error", (error) => this.#end(codes.abnormal, error.message || "the connection was refused"));
    this.#request.on("response", ({ statusCode, statusMessage }) => {
      this.#end(codes.abnormal, `it answered "${statusCode} ${statusMessage}" and not as a host does`);
    });
    this.#request.on("upgrade", (response, stream, head) => {
      this.#stream = stream;
      stream.on("error", (error) => this.#end(codes.abnormal, error.message));
      const accept = createHash("sha1").update(`${key}${acceptSuffix}`).digest("base64");
      if (response.headers["sec-websocket-accept"] !== accept) {
        this.#end(codes.abnormal, "it did not answer as a websocket does");
        return;
      }
      stream.setNoDelay();
      stream.unshift(head);
      this.readyState = states.open;
      this.onopen?.({});
      this.#readFrames(stream).catch((error) => this.#end(codes.abnormal, error.message));
    });
  }

  /** @param {import("node:stream").Duplex} stream */
  async #readFrames(stream) {
    const read = exactReader(stream);
    /** @type {Buffer[]} */
    let parts = [];
    let size = 0;
    while (this.readyState !== states.closed) {
      const [first, second] = await read(2);
      const isFinal = (first & 0x80) !== 0;
      const opcode = first & 0x7f;
      let length = second & 0x7f;
      if (length === 126) length = (await read(2)).readUInt16BE();
      else if (length === 127) length = Number((await read(8)).readBigUInt64BE());
      if (second & 0x80 || !Object.values(opcodes).includes(opcode)) return this.#end(codes.protocolError, "bad frame");
      if (size + length > maxMessage) return this.#end(codes.tooBig, "the message is too long");
      const payload = await read(length);
      if (opcode >= opcodes.close) {
        this.#handleControl(opcode, payload);
        continue;
      }
      parts.push(payload);
      size += length;
      if (isFinal) {
        this.onmessage?.({ data: Buffer.concat(parts).toString() });
        parts = [];
        size = 0;
      }
    }
  }

  /**
   * @param {number} opcode
   * @param {Buffer} payload
   */
  #handleControl(opcode, payload) {
    if (opcode === opcodes.ping) this.#write(opcodes.pong, payload);
    if (opcode !== opcodes.close) return;
    this.#write(opcodes.close, payload.subarray(0, 2));
    this.#end(payload.length < 2 ? codes.noStatus : payload.readUInt16BE(), payload.toString("utf8", 2));
  }

  /**
   * @param {number} opcode
   * @param {Buffer} payload
   */
  #write(opcode, payload) {
    if (this.readyState !== states.open) return;
    const mask = randomBytes(4);
    const masked = payload.map((byte, i) => byte ^ mask[i % 4]);
    this.#stream?.write(Buffer.concat([Buffer.of(0x80 | opcode), maskedLength(payload.length), mask, masked]));
  }

  /** @param {string} text */
  send(text) {
    this.#write(opcodes.text, Buffer.from(text));
  }

  close(code = 1000) {
    this.#write(opcodes.close, Buffer.of(code >> 8, code & 0xff));
    if (this.readyState === states.open) this.readyState = states.closing;
  }

  terminate() {
    this.#end(codes.abnormal, "");
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #end(code, reason) {
    if (this.readyState === states.closed) return;
    this.readyState = states.closed;
    this.#request.destroy();
    this.#stream?.destroy();
    this.onclose?.({ code, reason });
  }
}

/**
 * Encodes the length of a payload, with the bit that says that it is masked.
 * @param {number} length
 */
function maskedLength(length) {
  if (length < 126) return Buffer.of(0x80 | length);
  if (length < 1 << 16) return Buffer.of(0x80 | 126, length >> 8, length & 0xff);
  const bytes = Buffer.alloc(9, 0x80 | 127);
  bytes.writeBigUInt64BE(BigInt(length), 1);
  return bytes;
}

/**
 * Returns a function that reads so many bytes of a stream, or throws at its end.
 * @param {AsyncIterable<Buffer>} stream
 */
function exactReader(stream) {
  const chunks = stream[Symbol.asyncIterator]();
  /** @type {Buffer} */
  let rest = Buffer.alloc(0);
  return async (/** @type {number} */ length) => {
    const parts = [rest];
    for (let size = rest.length; size < length; ) {
      const { value, done } = await chunks.next();
      if (done) throw new Error("the connection broke");
      parts.push(value);
      size += value.length;
    }
    const all = parts.length === 1 ? rest : Buffer.concat(parts);
    rest = all.subarray(length);
    return all.subarray(0, length);
  };
}
