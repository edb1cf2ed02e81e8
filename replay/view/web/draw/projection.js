// Converts between the game's coordinates and the screen's.

/** @import {Camera, Place, Size} from "./index.js" */

/** The ground is seen from straight above. What stands on it leans north by this share of its height. */
export const lean = 0.42;

/** A camera on a canvas of some size. */
export class Projection {
  /**
   * @param {Camera} camera
   * @param {Size} size
   */
  constructor(camera, size) {
    this.zoom = camera.zoom;
    this.width = size.width;
    this.height = size.height;
    this.west = camera.x - size.width / 2 / camera.zoom;
    this.north = camera.z - size.height / 2 / camera.zoom;
  }

  /** @param {number} x */
  left(x) {
    return (x - this.west) * this.zoom;
  }

  /** @param {number} z */
  top(z) {
    return (z - this.north) * this.zoom;
  }

  /**
   * @param {number} left
   * @param {number} top
   * @returns {Place}
   */
  place(left, top) {
    return { x: this.west + left / this.zoom, z: this.north + top / this.zoom };
  }

  /**
   * @param {Place} place
   * @param {number} margin in pixels, round the canvas
   */
  shows(place, margin) {
    const left = this.left(place.x);
    const top = this.top(place.z);
    return left > -margin && top > -margin && left < this.width + margin && top < this.height + margin;
  }
}
