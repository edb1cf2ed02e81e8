// Reads views and games as Go writes them, and blends two views. view.d.ts says what they hold.

/** @typedef {import("./view.js").View} View */

const typedArrays = { Uint8Array, Int32Array, Uint32Array, Float32Array };

/** @typedef {keyof typeof typedArrays} Class */

/**
 * Reads a message of Go's package arrays, and keeps none of its bytes.
 * @param {Uint8Array} bytes
 */
function read(bytes) {
  const end = bytes.length - 4;
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(end, true);
  const buffer = /** @type {ArrayBuffer} */ (bytes.buffer);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(end - length, end)), (_, value) => {
    if (value?.rowsOf) {
      const { rowsOf, at, ...rest } = value;
      return { ...rest, ...columnsOf(new DataView(buffer, bytes.byteOffset + at), value.length, rowsOf) };
    }
    if (value?.typedArray) {
      const TypedArray = typedArrays[/** @type {Class} */ (value.typedArray)];
      return new TypedArray(buffer, bytes.byteOffset + value.at, value.length).slice();
    }
    return value;
  });
}

/**
 * Turns some rows into an array for each field.
 * @param {DataView<ArrayBuffer>} rows
 * @param {number} length
 * @param {{name: string, class: Class, width: number}[]} fields each has so many numbers of 4 bytes
 */
function columnsOf(rows, length, fields) {
  const stride = fields.reduce((sum, { width }) => sum + width, 0);
  const from = new Int32Array(rows.buffer, rows.byteOffset, length * stride);
  const to = new Int32Array(from.length);
  /** @type {Record<string, ArrayBufferView>} */
  const columns = {};
  let offset = 0;
  for (const field of fields) {
    const { width } = field;
    for (let row = 0, i = offset * length; row < length; row++) {
      for (let j = 0; j < width; j++) {
        to[i++] = from[row * stride + offset + j];
      }
    }
    columns[field.name] = new typedArrays[field.class](to.buffer, 4 * offset * length, width * length);
    offset += width;
  }
  return columns;
}

export const readGame = read;

/** @param {Uint8Array} bytes */
export function readView(bytes) {
  const view = read(bytes);
  const { bits, ...fog } = view.fog;
  for (const [name, words] of Object.entries(bits)) {
    /** @type {Uint8Array | undefined} is made only if it is asked for, as most views are never drawn */
    let flags;
    const get = () => {
      flags ??= unpack(words, fog.columns, fog.rows);
      return flags;
    };
    Object.defineProperty(fog, name, { get, enumerable: true });
  }
  return { ...view, fog };
}

/**
 * Gives each tile a byte.
 * @param {Uint32Array} words with a bit for each tile; a row starts a new word
 * @param {number} columns
 * @param {number} rows
 */
function unpack(words, columns, rows) {
  const flags = new Uint8Array(columns * rows);
  const stride = words.length / rows;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      flags[row * columns + column] = (words[row * stride + (column >> 5)] >>> (column & 31)) & 1;
    }
  }
  return flags;
}

/**
 * @param {{id: Uint32Array}} table
 * @param {number} id
 */
export function rowOf(table, id) {
  let [low, high] = [0, table.id.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (table.id[middle] < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return table.id[low] === id ? low : -1;
}

/** The numbers in the matrix of a piece. */
const matrixSize = 12;

/**
 * @param {View} from
 * @param {View} to
 * @param {number} share
 * @returns {View}
 */
export function interpolate(from, to, share) {
  const back = 1 - Math.min(Math.max(share, 0), 1);
  const units = moveBack(to.units, from.units, ["x", "y", "z"], back);
  units.heading = units.heading.slice();
  const matrix = to.pieces.matrix.slice();
  for (let row = 0; row < units.length; row++) {
    const was = rowOf(from.units, units.id[row]);
    if (was < 0) {
      continue;
    }
    const turn = from.units.heading[was] - units.heading[row];
    units.heading[row] += back * (turn - 2 * Math.PI * Math.round(turn / (2 * Math.PI))); // the short way round
    const start = matrixSize * units.firstPiece[row];
    const end = matrixSize * (units.firstPiece[row + 1] ?? to.dead.firstPiece[0] ?? to.pieces.length);
    for (let i = start, j = matrixSize * from.units.firstPiece[was]; i < end; i++, j++) {
      matrix[i] += back * (from.pieces.matrix[j] - matrix[i]);
    }
  }
  return {
    ...to,
    units,
    pieces: { ...to.pieces, matrix },
    blips: moveBack(to.blips, from.blips, ["x", "z"], back),
    shots: moveBack(to.shots, from.shots, ["x", "y", "z", "velX", "velY", "velZ"], back),
  };
}

/**
 * Returns a table in which some columns are a share of the way back to those of an earlier one.
 * @template {string} Column
 * @template {{id: Uint32Array} & Record<Column, Float32Array>} Table
 * @param {Table} table
 * @param {Table} earlier
 * @param {Column[]} columns
 * @param {number} share
 * @returns {Table}
 */
function moveBack(table, earlier, columns, share) {
  const was = Array.from(table.id, (id) => rowOf(earlier, id));
  const moved = columns.map((name) => [
    name,
    table[name].map((value, row) => (was[row] < 0 ? value : value + share * (earlier[name][was[row]] - value))),
  ]);
  return { ...table, ...Object.fromEntries(moved) };
}
