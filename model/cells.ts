/**
 * KV cells, and llama.cpp's file for the state of one sequence (one stream, one attention cache, flash attention on,
 * half precision). All numbers in the file are 32-bit words:
 *
 *     magic, version, token count, tokens, stream count, cell count, (position, 1, sequence) for each cell,
 *     0 for "V is not transposed", layer count, then for each layer's K and each layer's V: type, row size (64-bit), rows
 */
import { MasreadError } from "../errors.ts";

export const STATE_VERSION = 3;
const STATE_MAGIC = 0x67677371;
const GGML_F16 = 1;

/** The cells of consecutive tokens. */
export interface Cells {
  /** The position of the first. */
  start: number;
  count: number;
  /** Each layer's keys, then each layer's values: one row of half-precision numbers a cell. */
  planes: Uint16Array[];
}

/** The cells from position `start` on. The token ids are left behind. */
export function parseState(state: Buffer, start = 0): Cells {
  let at = 0;
  const word = (): number => (at + 4 <= state.length ? state.readUInt32LE((at += 4) - 4) : -1);
  const expect = (holds: boolean): void => {
    if (!holds) throw new MasreadError("MODEL_UNSUPPORTED", "This model's cache is not one of plain full attention.");
  };
  expect(word() === STATE_MAGIC && word() === STATE_VERSION);
  const total = word();
  at += 4 * total;
  expect(word() === 1 && word() === total);
  for (let position = 0; position < total; position++) expect(word() === position && word() === 1 && word() === 0);
  expect(word() === 0);
  const planes: Uint16Array[] = [];
  for (let left = 2 * word(); left > 0; left--) {
    const [type, rowBytes, high] = [word(), word(), word()];
    expect(type === GGML_F16 && high === 0 && at + total * rowBytes <= state.length);
    const offset = state.byteOffset + at + start * rowBytes;
    planes.push(new Uint16Array(state.buffer, offset, ((total - start) * rowBytes) / 2));
    at += total * rowBytes;
  }
  expect(at === state.length && planes.length > 0);
  return { start, count: total - start, planes };
}

/** The pieces of a state file that holds these runs of cells, with a zero in place of each token id. */
export function stateOf(runs: [Cells, ...Cells[]]): NodeJS.ArrayBufferView[] {
  const [first] = runs;
  const positions = runs.flatMap(({ start, count }) => Array.from({ length: count }, (_, i) => start + i));
  const end = Math.max(...runs.map(({ start, count }) => start + count));
  return [
    Uint32Array.of(STATE_MAGIC, STATE_VERSION, end),
    new Uint32Array(end),
    Uint32Array.of(1, positions.length),
    Uint32Array.from(positions.flatMap((position) => [position, 1, 0])),
    Uint32Array.of(0, first.planes.length / 2),
    ...first.planes.flatMap((plane, i) => [
      Uint32Array.of(GGML_F16, plane.byteLength / first.count, 0),
      ...runs.map(({ planes }) => planes[i]!),
    ]),
  ];
}
