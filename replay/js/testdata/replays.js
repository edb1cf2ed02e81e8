// Checks seeks, views and bad input.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { interpolate, open, rowOf } from "kbot-replay";

const paths = JSON.parse(process.argv[2]);
const bytes = readFileSync(paths.sound);
const globals = Reflect.ownKeys(globalThis);

// Bad files are refused with the cause.
const flipped = Uint8Array.from(bytes, (byte, i) => (i === bytes.length - 2000 ? ~byte : byte));
const cutOff = bytes.subarray(0, bytes.length - 2000);
await assert.rejects(open(flipped), /corrupt after tick \d+/);
await assert.rejects(open(cutOff), /cut off after tick \d+/);
await assert.rejects(open(new Uint8Array(0)), /cannot be read/);
await assert.rejects(open(Buffer.from("this is some other kind of file")), /not a replay/);
await assert.rejects(open(readFileSync(paths.foreign)), /is of the engine "toy"/);
await assert.rejects(open(paths.sound), TypeError);
await assert.rejects(open(bytes, { partial: true }), /no option "partial"/);
const partial = await open(cutOff, { allowPartial: true });
partial.seek(partial.last);
assert.throws(() => partial.seek(1100), /cut off/);

// Any form of bytes opens.
const padded = new Uint8Array(bytes.length + 3);
padded.set(bytes, 3);
const replay = await open(padded.subarray(3));
const other = await open(padded.buffer.slice(3));
assert.deepEqual([replay.first, replay.tick, replay.last], [0, 0, 1100]);

// A seek gives the view that stepping gives, effects included, also at a stored state.
const stepped = [];
do stepped.push({ hash: replay.hash, view: replay.view() });
while (replay.step());
const loud = stepped.findIndex(({ view }) => view.effects.length > 0);
assert.ok(loud > 0 && stepped[256].view.effects.length + stepped[257].view.effects.length > 0);
for (const tick of [1100, loud, loud, 0, 1024, 256, 257, 255, 700, 1]) {
  other.seek(tick);
  assert.deepEqual({ hash: other.hash, view: other.view() }, stepped[tick], `tick ${tick}`);
}

// At the start, a side sees only its own half.
other.seek(0);
assert.deepEqual([other.view().units.length, other.view(0).units.length, other.view(1).side], [20, 10, 1]);
const { units } = interpolate(stepped[60].view, stepped[61].view, 0.5);
const row = rowOf(units, 1);
assert.ok(stepped[60].view.units.z[row] < units.z[row] && units.z[row] < stepped[61].view.units.z[row]);
assert.equal(other.groundHeight(units.x[row], units.z[row]), units.y[row]);
assert.equal(other.groundHeight(-1e30, 1e30), units.y[row]);
assert.equal(other.canBuild(units.type[row], 200, 200), true);
assert.equal(other.canBuild(units.type[row], -200, 200), false);

// Bad arguments throw, and change nothing.
other.seek(40);
for (const tick of [-1, 1.5, 1101, 2 ** 32 + 5, 1e300, Number.NaN, "7", undefined]) {
  assert.throws(() => other.seek(tick), /tick/);
}
for (const side of [2, -2, 0.5, 256, "0", null]) assert.throws(() => other.view(side), /side/);
assert.throws(() => other.groundHeight(Number.NaN, 0), /x is NaN/);
assert.throws(() => other.canBuild("castle", 0, 0), /no unit type "castle"/);
assert.deepEqual({ hash: other.hash, view: other.view() }, stepped[40]);

// A tick that is not reproduced is never passed, and never shown.
const poked = await open(readFileSync(paths.poked));
poked.seek(45);
assert.throws(() => poked.seek(60), /does not reproduce tick 50/);
assert.deepEqual({ hash: poked.hash, view: poked.view() }, stepped[45]);

other.close();
other.close();
assert.throws(() => other.view(), /closed/);
replay.seek(5);
assert.equal(replay.hash, stepped[5].hash);
assert.deepEqual(Reflect.ownKeys(globalThis), globals);
