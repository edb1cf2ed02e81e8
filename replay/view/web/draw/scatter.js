// Stands in for random numbers, so that a tick always looks the same.

/**
 * Returns a number from 0 to 1 that depends only on two integers.
 * @param {number} seed
 * @param {number} index
 */
export function scatter(seed, index) {
  let bits = Math.imul(seed, 0x27d4eb2d) ^ Math.imul(index + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits >>> 8) / (1 << 24);
}

/**
 * Returns a point within the unit circle that depends only on two integers.
 * @param {number} seed
 * @param {number} index
 */
export function scatterPoint(seed, index) {
  const angle = 2 * Math.PI * scatter(seed, 2 * index);
  const reach = 0.35 + 0.65 * scatter(seed, 2 * index + 1);
  return { x: reach * Math.cos(angle), z: reach * Math.sin(angle) };
}
