import type { Terrain } from "./ground.js";
import type { Palette, Projection } from "./index.js";
import type { Model } from "./models.js";
import type { Context, Sprites } from "./sprites.js";
import type { Game, View } from "./view.js";

/** All that the files of this folder need to draw one picture. */
export interface Scene {
  context: Context;
  projection: Projection;
  game: Game;
  palette: Palette;
  /** By unit type. */
  models: Model[];
  terrain: Terrain;
  sprites: Sprites;
  view: View;
  /** With its fraction. */
  tick: number;
  /** Whether there is so much on the screen that detail must go. */
  isCrowded: boolean;
}
