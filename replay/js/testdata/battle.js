// Prints the milliseconds that it takes to step through a replay, with or without a view of each tick.

import { readFile } from "node:fs/promises";
import { open } from "kbot-replay";

const { path, work } = JSON.parse(process.argv[2]);
const replay = await open(await readFile(path));
const start = performance.now();
while (replay.step()) {
  if (work === "view") replay.view();
}
console.log(performance.now() - start);
