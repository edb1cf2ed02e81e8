// Steps through replays, and prints the hash of each tick and the error, if any, that ended them.

import { readFile } from "node:fs/promises";
import { open } from "kbot-replay";

const all = {};
for (const path of JSON.parse(process.argv[2])) {
  const hashes = {};
  all[path] = { hashes };
  try {
    const replay = await open(await readFile(path));
    do hashes[replay.tick] = replay.hash;
    while (replay.step());
    replay.close();
  } catch (error) {
    all[path].error = error.message;
  }
}
console.log(JSON.stringify(all));
