// Is only type-checked, against the installed package.

import { type Desync, interpolate, join, type Order, open, rowOf, type View } from "kbot-replay";
import { Painter } from "kbot-replay/draw";

const replay = await open(new Uint8Array(), { allowPartial: true });
replay.seek(replay.last);
const hash: string = replay.hash;
const view: View = interpolate(replay.view(), replay.view(0), 0.5);
const x: number = view.units.x[rowOf(view.units, 1)];
const name: string = replay.game.units[view.units.type[0]].name;

const match = await join(new URL("ws://127.0.0.1:8642/"), { name, seat: 0, ready: false });
match.onTick(({ effects }) => console.log(hash, match.game.effectKinds[effects.kind[0]]));
match.onDesync(({ changes }: Desync) => console.log(changes[0].path, new Blob([match.recording()])));
const orders: Order[] = [
  { kind: "move", units: view.units.id, at: [x, 250], queued: true },
  { kind: "attack", units: [1], target: 2 },
  { kind: "build", units: 1, type: name, at: [x, x] },
];
const ticks: number[] = await Promise.all(orders.map((order) => match.order(order)));
const { verdict, winner } = await match.leave();
console.log(ticks, verdict === "same", winner);

const painter = new Painter(document.createElement("canvas"), match.game);
painter.take(view);

// @ts-expect-error a painter takes a view
painter.take(match);
// @ts-expect-error a move needs a place
match.order({ kind: "move", units: [1] });
// @ts-expect-error an attack has a target or a place, and not both
match.order({ kind: "attack", units: [1], target: 2, at: [1, 1] });
// @ts-expect-error a view has no such table
view.tanks;
