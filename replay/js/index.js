// The package's entry. index.d.ts describes it.

export { interpolate, rowOf } from "./draw/view.js";
export { join } from "./match.js";
export { open } from "./replay.js";
