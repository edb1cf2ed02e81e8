// A client that knows only kbot's own messages. It needs a sandbox in which side 0 has unit 1.
import assert from "node:assert/strict";

const socket = new WebSocket(process.argv[2] + "?match=node");
const inbox = [];
let wake = () => {};
socket.onmessage = (event) => { inbox.push(JSON.parse(event.data)); wake(); };
socket.onerror = socket.onclose = () => assert.fail("the connection ended");
await new Promise((open) => { socket.onopen = open; });

const send = (type, payload) => socket.send(JSON.stringify({ type, [type]: payload }));

async function next(type) {
  for (;;) {
    while (inbox.length === 0) await new Promise((resolve) => { wake = resolve; });
    const message = inbox.shift();
    assert.match(message.type, /^(join_accept|snapshot|command|hash|control|pong)$/, JSON.stringify(message));
    if (message.type === type) return message;
  }
}

send("join", { matchId: "node", playerToken: "t-1" });
const { joinAccept } = await next("join_accept");
const before = (await next("snapshot")).snapshot;
assert.equal(joinAccept.playerSlot, 0);
assert.equal(before.tick, joinAccept.tick);
console.log("joined");

const target = { X: before.units[0].x, Z: before.units[0].z - 400 * 65536 };
send("order", {
  Kind: 1, UnitIDs: [1], UnitID: 0, Target: target, TargetUnit: 0, HasTargetUnit: false, Queued: false,
  Slot: 0, Name: "", SpawnAt: { X: 0, Z: 0 }, Heading: 0, Side: 0, MoveMode: 0, FireMode: 0,
});
const { command } = await next("command");
assert.ok(command.tick > joinAccept.tick + joinAccept.inputDelay);
assert.deepEqual(command.orders[0].Target, target);
let hash;
do {
  hash = (await next("hash")).hash;
  assert.match(hash.hash, /^\d+$/);
  send("ack", { confirmedTick: hash.tick });
} while (hash.tick < command.tick + 8);
console.log("ordered");

send("ping", { seq: 7 });
assert.equal((await next("pong")).pong.seq, 7);
console.log("pinged");

send("control", { action: "pause", paused: false });
const { control } = await next("control");
assert.equal(control.paused, true);
console.log("paused");

send("diagnose");
const after = (await next("snapshot")).snapshot;
assert.equal(after.diagnostic, true);
assert.equal(after.tick, control.tick);
assert.notEqual(after.units[0].heading, before.units[0].heading);
assert.ok(after.units[0].cob);
console.log("diagnosed");

send("leave");
socket.onerror = socket.onclose = null;
socket.close();
