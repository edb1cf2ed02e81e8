// Gives a match bad options and bad orders, and then leaves it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "kbot-replay";

const { url } = JSON.parse(process.argv[2]);

const notAHost = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
await once(notAHost, "listening");
const elsewhere = `ws://127.0.0.1:${notAHost.address().port}/`;
await assert.rejects(join(elsewhere), /answered "404 Not Found"/);
await once(notAHost.close(), "close");
await assert.rejects(join(elsewhere), /cannot reach .*ECONNREFUSED/);
await assert.rejects(join("the host"), /is not a URL/);
await assert.rejects(join(url, { nmae: "Ada" }), /no option "nmae"/);
await assert.rejects(join(url, { seat: "red" }), /option seat is of the type string/);
await assert.rejects(join(url, { name: 7 }), /option name cannot be number/i);
await assert.rejects(join(url, { seat: Number.NaN }), /seat/);
await assert.rejects(join(url, { pokes: ["9:unit[1].helth=1"] }), /did you mean "health"/);
await assert.rejects(join(url, { scenario: "chess" }), /chess/);

const match = await join(url);
await assert.rejects(join(url, { seat: 0 }), /taken/);
const spectator = await join(url, { spectate: true });
await assert.rejects(spectator.order({ kind: "stop", units: 1 }), /a spectator cannot give orders/);
await spectator.leave();

const circular = { kind: "stop" };
circular.units = circular;
for (const [order, says] of [
  [undefined, /an order is an object/],
  [circular, /circular/],
  [{ kind: "dance", units: [1] }, /not a kind of order/],
  [{ kind: "move", units: [1], at: [Number.NaN, 5] }, /"at" is \[null,5\]/],
  [{ kind: "build", units: 1, type: 9999 }, /no unit type 9999/],
  [{ kind: "stop", units: [3] }, /does not belong to side 0/],
  [{ kind: "fire", units: [1, 99], at: [5, 5] }, /there is no unit\[99\]/],
  [{ kind: "spawn", type: 0, at: [5, 5] }, /spawn/],
]) {
  await assert.rejects(match.order(order), says);
}

// The match goes on, and a long order gets through.
const tick = await match.order({ kind: "move", units: Array(40_000).fill(1), at: [100, 100] });
const view = await new Promise((resolve) => match.onTick((view) => view.tick >= tick && resolve(view)));
assert.ok(view.commands.x.includes(100));

// A client that has fallen behind lets timers run while it catches up.
const block = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
const ticksByTurn = [0];
const turns = setInterval(() => ticksByTurn.push(0), 1);
const behindFrom = match.tick;
block(1500);
await new Promise((resolve) => {
  match.onTick(({ tick }) => {
    ticksByTurn[ticksByTurn.length - 1]++;
    block(5);
    if (tick === behindFrom + 40) resolve();
  });
});
clearInterval(turns);
assert.ok(Math.max(...ticksByTurn) <= 12, `ticks in each turn: ${ticksByTurn}`);

const outcome = await match.leave();
assert.deepEqual([outcome.verdict, outcome.error, outcome.result], ["same", undefined, undefined]);
