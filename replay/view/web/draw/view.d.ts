// What a side may know of a tick, and the game that it is of. The Go package replay/internal/arrays writes both.
//
// Lengths are in world units. X runs east, Y up and Z south. Angles are in radians: a heading h faces
// (-sin h, -cos h), so 0 is north. A table has a typed array for each field: unit i is at units.x[i], units.z[i].
// A flag is 1 or 0. A reference to a type is an index into the Game, or -1 for none. A unit's id is never 0.

/** What never changes in a match. */
export interface Game {
  /** By side. */
  teams: number[];
  units: UnitType[];
  weapons: WeaponType[];
  features: FeatureType[];
  /** The names of the kinds of command, such as "move", by number. */
  commandKinds: Record<number, string>;
  /** The names of the kinds of effect, by number. */
  effectKinds: EffectKind[];
  map: Ground;
}

export type EffectKind = "muzzle" | "beam" | "impact" | "fade" | "blast" | "death" | "sfx" | "debris" | "sound";

export interface UnitType {
  name: string;
  title: string;
  /** Of the footprint. */
  width: number;
  depth: number;
  health: number;
  metalCost: number;
  energyCost: number;
  mobile: boolean;
  flies: boolean;
  armed: boolean;
  factory: boolean;
  commander: boolean;
  /** The types that it can build. */
  menu: number[];
  /** Of its model. A parent comes before its children. */
  pieces: PieceType[];
}

/** A piece's shape is a box in its own space. The size is zero if it has none, or in a replay of format 1 or 2. */
export interface PieceType {
  name: string;
  /** An index into its type's pieces, or -1. */
  parent: number;
  /** From its parent, at rest. The model faces +Z. */
  offset: [x: number, y: number, z: number];
  center: [x: number, y: number, z: number];
  size: [x: number, y: number, z: number];
  /**
   * How much of the box is empty along eight edges, as a share of the two sides that meet there: the upright edges at
   * -X-Z, +X-Z, +X+Z and -X+Z, and the top's edges at -X, +X, -Z and +Z.
   */
  cuts: number[];
}

export interface WeaponType {
  name: string;
  flight: "straight" | "propelled" | "ballistic" | "falling" | "instant";
  /** Of its blast. */
  radius: number;
  damage: number;
  /** Whether its shots are bolts of light. */
  laser: boolean;
  paralyzer: boolean;
}

export interface FeatureType {
  name: string;
  width: number;
  depth: number;
  height: number;
  flammable: boolean;
  reclaimable: boolean;
  geothermal: boolean;
}

export interface Ground {
  columns: number;
  rows: number;
  cellSize: number;
  seaLevel: number;
  /** By cell, row after row: the height of its north-west corner, its metal, and whether it is void. */
  heights: Uint8Array;
  metal: Uint8Array;
  voids: Uint8Array;
}

export interface View {
  tick: number;
  /** Whose view it is, or -1 if it has no fog. */
  side: number;
  over: boolean;
  /** A team, or -1. */
  winner: number;
  windSpeed: number;
  windHeading: number;
  sides: Sides;
  /** Those of the side's team, and the enemies that it sees, in id order. */
  units: Units;
  /** The units of the "death" effects, as they were, in the order of those. */
  dead: Units;
  pieces: Pieces;
  commands: Commands;
  production: Production;
  blips: Blips;
  shots: Shots;
  features: Features;
  /** Those of the last tick. */
  effects: Effects;
  fog: Fog;
}

interface Places {
  length: number;
  x: Float32Array;
  y: Float32Array;
  z: Float32Array;
}

/** The resources of a side that is not allied are zero. Income and use are amounts a second. */
export interface Sides {
  length: number;
  allied: Int32Array;
  defeated: Int32Array;
  metal: Float32Array;
  metalStorage: Float32Array;
  metalIncome: Float32Array;
  metalUse: Float32Array;
  energy: Float32Array;
  energyStorage: Float32Array;
  energyIncome: Float32Array;
  energyUse: Float32Array;
}

export interface Units extends Places {
  id: Uint32Array;
  type: Int32Array;
  side: Int32Array;
  heading: Float32Array;
  /** At least 0. */
  health: Int32Array;
  /** From 0 for a new frame to 1 for a finished unit. */
  built: Float32Array;
  /** The id of the unit that it is aboard, or 0. */
  carrier: Uint32Array;
  /** The id of the unit that it builds or repairs, or 0. */
  job: Uint32Array;
  airborne: Int32Array;
  active: Int32Array;
  stunned: Int32Array;
  cloaked: Int32Array;
  /** Inside its carrier, where no enemy sees it. All its pieces are hidden. */
  stowed: Int32Array;
  /** 0 to hold, 1 to manoeuvre, 2 to roam. This and the next two are 0 for an enemy. */
  moveMode: Int32Array;
  /** 0 to hold fire, 1 to return it, 2 to fire at will. */
  fireMode: Int32Array;
  /** Of its stockpile weapons. */
  rounds: Int32Array;
  /** Its first row in the view's pieces. It has one for each piece of its type. */
  firstPiece: Int32Array;
  /** Its rows in the view's commands and production. An enemy has none. */
  firstCommand: Int32Array;
  commandCount: Int32Array;
  firstBatch: Int32Array;
  batchCount: Int32Array;
}

export interface Pieces {
  length: number;
  /**
   * Twelve numbers for each piece: x, y and z of its right, up and forward axes, and of its position. They are the
   * columns of the matrix that takes a point of the piece to the world.
   */
  matrix: Float32Array;
  hidden: Int32Array;
}

export interface Commands {
  length: number;
  /** See the game's commandKinds. */
  kind: Int32Array;
  /** The place, or where the target is. Both are NaN if the target is no longer in the view. */
  x: Float32Array;
  z: Float32Array;
  /** The id of a unit or a blip, or 0. */
  target: Uint32Array;
  /** The unit type to build. */
  product: Int32Array;
  /** Whether the unit thought of it itself. */
  auto: Int32Array;
}

export interface Production {
  length: number;
  type: Int32Array;
  count: Int32Array;
}

/** Enemies that are known only from radar or sonar. */
export interface Blips {
  length: number;
  id: Uint32Array;
  side: Int32Array;
  x: Float32Array;
  z: Float32Array;
}

/** Projectiles in sight, with their velocities in world units a tick. A beam is an effect instead. */
export interface Shots extends Places {
  id: Uint32Array;
  weapon: Int32Array;
  velX: Float32Array;
  velY: Float32Array;
  velZ: Float32Array;
}

/** Wrecks, rocks, trees and vents in sight. */
export interface Features extends Places {
  id: Uint32Array;
  type: Int32Array;
  /** The unit type whose wreck it is. */
  remains: Int32Array;
  burning: Int32Array;
}

/**
 * A shot begins with a "muzzle". It ends with an "impact" as it goes off, or else with a "fade". A beam also has a
 * "beam" on each tick of its life. A "blast" is any other explosion, such as a dying unit's.
 */
export interface Effects extends Places {
  /** See the game's effectKinds. */
  kind: Int32Array;
  /** The far end of a beam. For "muzzle", "sfx" and "debris", a point that it faces. */
  toX: Float32Array;
  toY: Float32Array;
  toZ: Float32Array;
  /** The id of the unit that fires, is struck, dies or runs the script. It is in units or dead, or else 0. */
  unit: Uint32Array;
  /** The id of the shot, or 0. */
  shot: Uint32Array;
  weapon: Int32Array;
  /** The piece of the unit's type, for "sfx" and "debris"; else -1. */
  piece: Int32Array;
  /** For "death", its row in the view's dead. For "sound", an index into sounds. Else the script's number. */
  value: Int32Array;
  /** The names of the sounds that play. */
  sounds: string[];
}

/** The map in square tiles, row after row. Each array has a flag for each tile. */
export interface Fog {
  columns: number;
  rows: number;
  tileSize: number;
  sight: Uint8Array;
  radar: Uint8Array;
  explored: Uint8Array;
}

/** Reads what Go's arrays.AppendGame writes. */
export function readGame(bytes: Uint8Array): Game;

/** Reads what Go's arrays.AppendView writes. The bytes must start at a multiple of 4, and may be reused. */
export function readView(bytes: Uint8Array): View;

/** Returns the view `to`, with what moves put where it was a share of the way from `from`. */
export function interpolate(from: View, to: View, share: number): View;

/** Returns the row of an id in a table that is in id order, or -1. */
export function rowOf(table: { id: Uint32Array }, id: number): number;
