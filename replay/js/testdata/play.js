// Plays side 0 of a match of 300 ticks, in which its connection is cut.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { join, open, rowOf } from "kbot-replay";

const { url, dir } = JSON.parse(process.argv[2]);
const match = await join(url, { name: "Åda", seat: 0, ready: false });
const seen = [];
match.onTick((view) => seen.push({ hash: match.hash, view }));

const logged = [];
console.error = (error) => logged.push(error.message);
const stop = match.onTick(() => {
  stop();
  throw new Error("a bug of the page's");
});

// The clock waits for the page, so this order is in time for the first tick that it can have.
await sleep(1200);
assert.equal(await match.order({ kind: "move", units: Uint32Array.of(1), at: [600.5, 3000] }), match.inputDelay + 1);
assert.equal(match.tick, 0);
match.ready();

const outcome = await match.ended;
assert.deepEqual([outcome.verdict, outcome.error, outcome.reconnects], ["same", undefined, 1]);
assert.deepEqual(outcome.result.agreed, ["seat 0", "seat 1"]);
assert.deepEqual(outcome.result.names, { "seat 0": "Åda" });
assert.deepEqual(logged, ["a bug of the page's"]);

const { units, commands } = seen[10].view;
assert.deepEqual([...units.id], [1, 2]);
assert.equal(commands.x[units.firstCommand[rowOf(units, 1)]], 600.5);

// Every tick was seen once, as the recording has it for this side.
const replay = await open(match.recording());
assert.equal(seen.length, 300);
assert.ok(seen.some(({ view }) => view.effects.length > 0));
for (const tick of seen) {
  replay.step();
  assert.deepEqual(tick, { hash: replay.hash, view: replay.view(0) });
}
writeFileSync(`${dir}/own.rep`, match.recording());

match.order({ kind: "stop", units: 1 }); // is not awaited, and must not kill the program
await assert.rejects(match.order({ kind: "stop", units: 1 }), /the match is over/);
