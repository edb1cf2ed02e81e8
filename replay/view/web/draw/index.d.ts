// Draws a view of a match from above, on a 2D canvas. Pixels are CSS pixels, from the canvas's top left corner.
//
//   const painter = new Painter(canvas, game);
//   painter.take(view); // on each tick
//   painter.draw(interpolate(before, view, share), camera, { tick: before.tick + share }); // on each frame

import type { Game, View } from "./view.js";

export class Painter {
  /** The canvas must get its size from a style sheet, since the painter sets its width and height. */
  constructor(canvas: HTMLCanvasElement, game: Game, colours?: Partial<Palette>);

  /** Takes in the effects of a tick. It forgets those of the same and of later ticks, so a replay may go back. */
  take(view: View): void;

  /** Forgets all effects. */
  forget(): void;

  /**
   * Fills the canvas with a view, or with nothing but the ground. The same view, effects and tick always give the same
   * picture. It leaves the canvas's context in CSS pixels, for the page to draw more.
   */
  draw(view: View | null, camera: Camera, options?: DrawOptions): Projection;

  /** Returns the id of the unit or the blip at a pixel of the last picture, or 0. */
  pick(left: number, top: number): number;

  /** Adds to the last picture a structure that is being placed. Its footprint is red unless it fits. */
  drawGhost(type: number, side: number, middle: Place, fits?: boolean): void;

  /** Returns a new canvas with a picture of a unit type, as for a build menu. It is 48 pixels wide by default. */
  portrait(type: number, side: number, size?: number): HTMLCanvasElement;
}

export interface DrawOptions {
  /** With its fraction, which decides how old the effects are. It is the view's own by default. */
  tick?: number;
  /** The ids of units that get a ring. */
  selected?: Iterable<number>;
}

export interface Place {
  x: number;
  z: number;
}

/** Its place is in the middle of the picture. */
export interface Camera extends Place {
  /** Pixels to a world unit. */
  zoom: number;
}

export interface Size {
  width: number;
  height: number;
}

/** Converts between places and the pixels of a canvas. */
export class Projection {
  constructor(camera: Camera, size: Size);
  zoom: number;
  width: number;
  height: number;
  /** The x and the z of the canvas's top left corner. */
  west: number;
  north: number;
  left(x: number): number;
  top(z: number): number;
  place(left: number, top: number): Place;
  /** Reports whether a place is on the canvas, or within a margin of so many pixels. */
  shows(place: Place, margin: number): boolean;
}

/** Red, green and blue, from 0 to 255. */
export type Colour = number[];

export interface Palette {
  /** Of the first few sides; see sideColour. */
  sides: Colour[];
  /** Beyond the map, and where it is void. */
  outside: Colour;
  /** Of land. */
  low: Colour;
  high: Colour;
  cliff: Colour;
  beach: Colour;
  /** Of water. */
  shallow: Colour;
  deep: Colour;
  ore: Colour;
  tree: Colour;
  rock: Colour;
  /** Of a shell or a bullet. */
  shot: Colour;
  fog: Colour;
}

export const defaultPalette: Palette;

/** Returns a side's colour, given those of a palette. Any sides beyond them get hues that are well apart. */
export function sideColour(sides: Colour[], side: number): Colour;

/** Returns a colour as a canvas or a style sheet takes it. */
export function css(colour: Colour, alpha?: number): string;
