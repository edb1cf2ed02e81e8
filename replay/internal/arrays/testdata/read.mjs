// Prints as JSON what JavaScript makes of a game and two views: read.mjs GAME FROM TO
import { readFileSync } from "node:fs";
import { interpolate, readGame, readView } from "../../../view/web/draw/view.js";

const [game, from, to] = process.argv.slice(2).map((path) => new Uint8Array(readFileSync(path)));
const read = { game: readGame(game), view: interpolate(readView(from), readView(to), 0.25) };
console.log(JSON.stringify(read, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value)));
