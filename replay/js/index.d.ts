// Lengths are in world units, and a second has 30 ticks. draw/view.d.ts describes views.

import type { Game, View } from "./draw/view.js";

export type * from "./draw/view.js";
export { interpolate, rowOf } from "./draw/view.js";

/** Opens a .rep file at its first tick. It rejects if the file is damaged, or is not of this engine. */
export function open(bytes: Uint8Array | ArrayBuffer, options?: OpenOptions): Promise<Replay>;

/** Joins a match of `kbot-replay serve`, at a URL such as ws://127.0.0.1:8642/. It resolves once the world is loaded. */
export function join(url: string | URL, options?: JoinOptions): Promise<Match>;

export interface OpenOptions {
  /** Open a file that is cut off or corrupt, as far as its last good tick. */
  allowPartial?: boolean;
}

/** What a replay and a match have in common. */
export interface World {
  readonly game: Game;
  readonly tick: number;
  /** Of the state, as a decimal string. */
  readonly hash: string;
  /**
   * Returns what a side may know of the tick, with its effects; -1 gives everything. The default is the seat's side in
   * a match, and otherwise everything. The view is the caller's to keep.
   */
  view(side?: number): View;
  /** Beyond the map, it is the height at the nearest edge. */
  groundHeight(x: number, z: number): number;
  /** Whether a structure could be begun there now. The type is a name, or an index into the game's units. */
  canBuild(type: string | number, x: number, z: number): boolean;
}

export interface Replay extends World {
  readonly first: number;
  readonly last: number;
  /** Throws, and stays where it was, if there is no such tick or one on the way lacks its recorded hash. */
  seek(tick: number): void;
  /** Seeks the next tick. At the last, it returns false. */
  step(): boolean;
  /** Lets go of the replay's memory at once. Later calls throw. */
  close(): void;
}

export interface JoinOptions {
  /** Of the player, for replays and reports. */
  name?: string;
  /** Takes a seat, takes it back, or gets into a private host. The default is a random one. */
  token?: string;
  /** Play this side, or fail. By default the client takes any free seat, or else spectates. */
  seat?: number;
  spectate?: boolean;
  /** One that the host offers, for a match that this client opens. */
  scenario?: string;
  /** If false, the match waits for `ready()`. By default it waits for the first `onTick`, for up to a second. */
  ready?: boolean;
  /** If false, a desync ends the client. By default it takes the host's state and goes on. */
  resync?: boolean;
  /** Faults to plant, such as "200:unit[1].health+=-1". */
  pokes?: string[];
}

export interface Match extends World {
  /** -1 for a spectator. */
  readonly side: number;
  /** The ticks by which the host delays an order. */
  readonly inputDelay: number;
  /** Resolves when the match ends, the client leaves, or it fails. It never rejects. */
  readonly ended: Promise<Outcome>;
  /** Says that the page has loaded; see the option `ready`. */
  ready(): void;
  /** Calls a function with the seat's view of every later tick. It returns a function that stops that. */
  onTick(listener: (view: View) => void): () => void;
  /** Calls a function when the state is not the host's, before any resync. It returns a function that stops that. */
  onDesync(listener: (desync: Desync) => void): () => void;
  /** Resolves with the tick for which the host has scheduled the order. It rejects if that is malformed or refused. */
  order(order: Order): Promise<number>;
  /** Returns the client's own replay so far, as a .rep file. It also works after the end. */
  recording(): Uint8Array<ArrayBuffer>;
  /** Frees the seat, and returns `ended`. */
  leave(): Promise<Outcome>;
}

export interface Desync {
  tick: number;
  hash: string;
  hostHash: string;
  /** The first 100 differences from the host's state. */
  changes: Change[];
  /** The host's replay so far, as a .rep file. */
  hostRecording?: Uint8Array<ArrayBuffer>;
  /** Why there are no changes, such as a host that has gone. */
  unexplained?: Error;
}

/** A field with both its values, or a row that is "present" on one side and "absent" on the other. */
export interface Change {
  /** Such as "unit[17].health". */
  path: string;
  host: string;
  own: string;
}

/** The numbers are missing only if the engine has crashed. */
export interface Outcome {
  /** Compares the client's ticks with the host's. A resync does not undo a desync. */
  verdict: "same" | "diverged" | "partial";
  /** Why the verdict is partial. */
  reason?: string;
  /** The team that won, or -1 for a draw. It is undefined unless the match ended in a victory. */
  winner?: number;
  /** What stopped the client, such as a lost host. */
  error?: Error;
  /** The host's account of the match, if the client stayed to its end. */
  result?: Result;
  first?: number;
  last?: number;
  /** How many ticks the client ran. */
  ticks?: number;
  /** Of the last tick. */
  hash?: string;
  desyncs?: number;
  resyncs?: number;
  reconnects?: number;
}

/** Clients have names such as "seat 0". */
export interface Result {
  tick: number;
  hash: string;
  reason: "victory" | "time" | "empty" | "shutdown";
  winner?: number;
  agreed: string[];
  disagreed: string[];
  /** Those that were not fully checked. */
  silent: string[];
  names?: Record<string, string>;
}

export type Place = readonly [x: number, z: number];

interface Commanded {
  /** Ids. */
  units: number | readonly number[] | Uint32Array | ReadonlySet<number>;
}

interface Queued extends Commanded {
  /** Append to the units' queues, and do not replace them. */
  queued?: boolean;
}

type Aim = { target: number; at?: undefined } | { at: Place; target?: undefined };

/** An order has the keys of one in a scenario file. A type is a name, or an index into the game's units. */
export type Order =
  | (Queued & { kind: "move" | "patrol" | "unload" | "resurrect"; at: Place })
  | (Queued & { kind: "attack" | "kamikaze" | "reclaim" } & Aim)
  | (Queued & { kind: "guard" | "capture" | "load" | "build"; target: number })
  | (Queued & { kind: "build"; type: string | number; at?: Place; count?: number })
  | (Commanded & { kind: "unbuild"; type: string | number; count?: number })
  | (Commanded & { kind: "fire"; slot?: number } & Aim)
  | (Commanded & { kind: "stop" | "activate" | "deactivate" | "cloak" | "selfdestruct" | "remove" })
  | (Commanded & { kind: "stance"; move: "hold" | "manoeuvre" | "roam"; fire: "hold" | "return" | "at-will" })
  | (Commanded & { kind: "stockpile"; count?: number })
  | { kind: "spawn"; type: string | number; at: Place; side?: number; heading?: number }
  | { kind: "share"; from: number; to: number; metal?: number; energy?: number };
