// Plays with a planted fault, beside a spectator that has one too and does not resync.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join, open } from "kbot-replay";

const { url, dir } = JSON.parse(process.argv[2]);
const match = await join(url, { pokes: ["20:unit[3].health+=-1"], ready: false });
const spectator = await join(url, { pokes: ["30:unit[1].health=7"], spectate: true, resync: false });
const desyncs = [];
match.onDesync((desync) => {
  desyncs.push(desync);
  writeFileSync(`${dir}/at-desync.rep`, match.recording());
  writeFileSync(`${dir}/fetched.rep`, desync.hostRecording);
});
spectator.onDesync((desync) => desyncs.push(desync));
spectator.ready();
match.ready();

const stopped = await spectator.ended;
assert.deepEqual([spectator.side, stopped.verdict, stopped.last, stopped.resyncs], [-1, "diverged", 30, 0]);
assert.match(stopped.error.message, /not the host's at tick 30/);

const outcome = await match.ended;
assert.deepEqual([outcome.verdict, outcome.desyncs, outcome.resyncs, outcome.last], ["diverged", 1, 1, 200]);
assert.equal(match.hash, outcome.result.hash);
desyncs.sort((a, b) => a.tick - b.tick);
assert.deepEqual(
  desyncs.map(({ tick, changes }) => [tick, changes]),
  [
    [20, [{ path: "unit[3].health", host: "625", own: "624" }]],
    [30, [{ path: "unit[1].health", host: "625", own: "7" }]],
  ],
);

writeFileSync(`${dir}/at-end.rep`, match.recording());
const replay = await open(match.recording());
replay.seek(200);
assert.equal(replay.hash, match.hash);
