// Draws small figures once, as cached sprites. Without a graphics card, that is several times as fast as paths.

/** @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Context */

/**
 * @typedef {object} Figure
 * @property {string | number} key stands for all that decides how it looks, besides the conditions of the redraw
 * @property {number} left
 * @property {number} top
 * @property {number} radius in pixels
 */

/** A figure with more radius than this, in pixels, is always drawn. Few of those fit on a screen. */
const largest = 110;

/** The cache is emptied once it has so many pixels, or so many sprites. */
const mostPixels = 1 << 24;
const mostSprites = 20000;

export class Sprites {
  /** @type {Map<string | number, {image: ImageBitmap, half: number}>} */
  #cache = new Map();
  #pixels = 0;
  #conditions = "";
  /** Caches devicePixelRatio, which is slow to read. */
  #ratio = 1;
  #scratch = new OffscreenCanvas(1, 1);

  /**
   * Starts a redraw.
   * @param {string | number} conditions what all figures depend on, such as the zoom
   */
  prepare(conditions) {
    this.#ratio = devicePixelRatio;
    const now = `${conditions} ${this.#ratio}`;
    if (now === this.#conditions && this.#pixels < mostPixels && this.#cache.size < mostSprites) {
      return;
    }
    for (const { image } of this.#cache.values()) {
      image.close();
    }
    this.#cache.clear();
    this.#conditions = now;
    this.#pixels = 0;
  }

  /**
   * Rounds a length to whole pixels of the screen.
   * @param {number} length
   */
  snap(length) {
    return Math.round(length * this.#ratio) / this.#ratio;
  }

  /**
   * Draws a figure at the nearest pixel.
   * @param {Context} context
   * @param {Figure} figure
   * @param {(context: Context) => void} draw draws it round the origin
   */
  stamp(context, { key, left, top, radius }, draw) {
    if (radius > largest) {
      context.save();
      context.translate(left, top);
      draw(context);
      context.restore();
      return;
    }
    const { image, half } = this.#cache.get(key) ?? this.#add(key, radius, draw);
    context.drawImage(image, this.snap(left) - half, this.snap(top) - half, 2 * half, 2 * half);
  }

  /**
   * @param {Figure["key"]} key
   * @param {number} radius
   * @param {(context: Context) => void} draw
   */
  #add(key, radius, draw) {
    const half = Math.ceil((radius + 1) * this.#ratio);
    const context = contextOf(this.#scratch, 2 * half, 2 * half);
    context.save();
    context.setTransform(this.#ratio, 0, 0, this.#ratio, half, half);
    draw(context);
    context.restore();
    const sprite = { image: this.#scratch.transferToImageBitmap(), half: half / this.#ratio };
    this.#cache.set(key, sprite);
    this.#pixels += 4 * half * half;
    return sprite;
  }
}

/**
 * Gives a canvas a size in pixels, and returns its context without any transform.
 * @param {HTMLCanvasElement | OffscreenCanvas} canvas
 * @param {number} width
 * @param {number} height
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function contextOf(canvas, width, height, settings) {
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
  }
  const context = /** @type {Context | null} */ (canvas.getContext("2d", settings));
  if (!context) {
    throw new Error("this browser cannot draw on a canvas");
  }
  context.resetTransform();
  return context;
}

/** @param {ImageData} image */
export function canvasOf(image) {
  const canvas = new OffscreenCanvas(image.width, image.height);
  contextOf(canvas, image.width, image.height).putImageData(image, 0, 0);
  return canvas;
}
