/**
 * The stored form of a note's cells. Blocks are kept quantised and run at half precision, where attention is fastest.
 *
 *     key bits (1 byte), value bits (1), first position (4), cell count (4), then for each plane:
 *     one scale byte for each group of 32 numbers, then the numbers' codes
 *
 * A scale byte s stands for the range ±2^((s - 127) / 8), which the codes divide evenly. Every possible byte decodes
 * to a finite number, and the shape comes from the model, so no stored bytes can upset native code.
 */
import { MasreadError, newerFormat } from "../errors.ts";
import type { Cells } from "./cells.ts";
import { fromHalf, toHalf } from "./half.ts";

const GROUP = 32;
const HEADER_BYTES = 10;

export interface Precision {
  keyBits: 4 | 8;
  valueBits: 4 | 8;
}

/** Chosen by `bench/precision.ts`. */
const PRECISION: Precision = { keyBits: 8, valueBits: 8 };

interface Tables {
  /** By the bits of a half. */
  value: Float32Array;
  /** By the bits of a magnitude: the smallest scale that covers it. */
  scale: Uint8Array;
  /** By scale and code byte: one half for 8 bits, and two for 4. */
  8: Uint16Array;
  4: Uint32Array;
}

const rangeOf = (scale: number): number => 2 ** ((scale - 127) / 8);
let tables: Tables | undefined;

function buildTables(): Tables {
  const value = Float32Array.from({ length: 2 ** 16 }, (_, bits) => fromHalf(bits));
  const covering = (magnitude: number): number => Math.min(255, Math.max(0, Math.ceil(8 * Math.log2(magnitude)) + 127));
  const level = (entry: number, code: number, levels: number): number =>
    toHalf(rangeOf(entry >> 8) * ((2 * code + 1) / levels - 1));
  return {
    value,
    scale: Uint8Array.from(value.subarray(0, 2 ** 15), covering),
    8: Uint16Array.from(value, (_, entry) => level(entry, entry & 255, 256)),
    4: Uint32Array.from(
      value,
      (_, entry) => level(entry, entry & 15, 16) | (level(entry, (entry >> 4) & 15, 16) << 16),
    ),
  };
}

const planeBytes = (values: number, bits: number): number => values / GROUP + (values * bits) / 8;
const bitsOf = ({ keyBits, valueBits }: Precision, plane: number, { planes }: Cells): 4 | 8 =>
  plane < planes.length / 2 ? keyBits : valueBits;

/** The size of a block of `count` cells, for the model whose cells `like` are. */
export function blockBytes(count: number, like: Cells, precision = PRECISION): number {
  const size = (plane: Uint16Array, i: number): number =>
    planeBytes((plane.length / like.count) * count, bitsOf(precision, i, like));
  return like.planes.reduce((sum, plane, i) => sum + size(plane, i), HEADER_BYTES);
}

export function packBlock(cells: Cells, precision = PRECISION): Buffer {
  if (cells.planes.some((plane) => (plane.length / cells.count) % GROUP !== 0)) {
    throw new MasreadError("MODEL_UNSUPPORTED", `This model's cache rows are no multiple of ${GROUP} numbers.`);
  }
  const block = Buffer.alloc(blockBytes(cells.count, cells, precision));
  block.set([precision.keyBits, precision.valueBits]);
  block.writeUInt32LE(cells.start, 2);
  block.writeUInt32LE(cells.count, 6);
  let at = HEADER_BYTES;
  cells.planes.forEach((plane, i) => {
    const bits = bitsOf(precision, i, cells);
    quantise(plane, bits, block.subarray(at, (at += planeBytes(plane.length, bits))));
  });
  return block;
}

function quantise(plane: Uint16Array, bits: 4 | 8, out: Uint8Array): void {
  const { value, scale: scales } = (tables ??= buildTables());
  const middle = 2 ** (bits - 1);
  const top = 2 * middle - 1;
  const factors = Float64Array.from({ length: 256 }, (_, scale) => middle / rangeOf(scale));
  for (let from = 0, at = plane.length / GROUP; from < plane.length; from += GROUP) {
    let largest = 0;
    for (let i = from; i < from + GROUP; i++) largest = Math.max(largest, plane[i]! & 0x7fff);
    const factor = factors[(out[from / GROUP] = scales[largest]!)]!;
    for (let i = from; i < from + GROUP; i += 2) {
      const first = Math.min(top, (value[plane[i]!]! * factor + middle) | 0);
      const second = Math.min(top, (value[plane[i + 1]!]! * factor + middle) | 0);
      if (bits === 8) out[at++] = first;
      out[at++] = bits === 8 ? second : first | (second << 4);
    }
  }
}

/** Throws `DAMAGED` unless the block has exactly the shape of one that follows `prefix`. */
export function checkBlock(block: Buffer, prefix: Cells): Precision {
  const precision = { keyBits: block[0], valueBits: block[1] } as Precision;
  const count = cellCount(block);
  // It has passed its seal, so a form that this release does not know is a later one's.
  if (count > 0 && Object.values(precision).some((bits) => bits !== 4 && bits !== 8)) {
    throw newerFormat("A block", `${block[0]}/${block[1]}`);
  }
  const fits =
    count > 0 && block.readUInt32LE(2) === prefix.count && block.length === blockBytes(count, prefix, precision);
  if (!fits) throw new MasreadError("DAMAGED", "The block does not have the shape of this model's cache.");
  return precision;
}

export function unpackBlock(block: Buffer, prefix: Cells): Cells {
  const precision = checkBlock(block, prefix);
  const count = cellCount(block);
  let at = HEADER_BYTES;
  const planes = prefix.planes.map((like, i) => {
    const plane = new Uint16Array((like.length / prefix.count) * count);
    const bits = bitsOf(precision, i, prefix);
    dequantise(block.subarray(at, (at += planeBytes(plane.length, bits))), bits, plane);
    return plane;
  });
  return { start: prefix.count, count, planes };
}

export function cellCount(block: Buffer): number {
  return block.length > HEADER_BYTES ? block.readUInt32LE(6) : 0;
}

function dequantise(packed: Uint8Array, bits: 4 | 8, plane: Uint16Array): void {
  const table = (tables ??= buildTables())[bits];
  const out = bits === 8 ? plane : new Uint32Array(plane.buffer);
  const groups = plane.length / GROUP;
  const groupBytes = (GROUP * bits) / 8;
  for (let group = 0, i = 0; group < groups; group++) {
    const row = packed[group]! << 8;
    for (const end = i + groupBytes; i < end; i++) out[i] = table[row | packed[groups + i]!]!;
  }
}
