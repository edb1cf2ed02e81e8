// Prints as JSON what JavaScript makes of a game and two views: read.mjs READER GAME FROM TO
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { interpolate, readGame, readView } = await import(pathToFileURL(process.argv[2]));
const [game, from, to] = process.argv.slice(3).map((path) => new Uint8Array(readFileSync(path)));
const read = { game: readGame(game), view: interpolate(readView(from), readView(to), 0.25) };
console.log(JSON.stringify(read, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value)));
