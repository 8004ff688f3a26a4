/** Reads bfloat16 and float32 safetensors. Only files that have matched a pinned hash get here. */
import type { FileHandle } from "node:fs/promises";
import type { WeightType } from "./weights.ts";

export interface PublishedTensor {
  name: string;
  dtype: string;
  shape: number[];
  /** Where its values start in the file. */
  offset: number;
}

/** A model's published files, open, and what to make of them. */
export interface Published {
  name: string;
  weights: WeightType;
  file: FileHandle;
  tensors: PublishedTensor[];
  json: <Shape>(name: string) => Promise<Shape>;
}

async function readAt(file: FileHandle, position: number, length: number): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  await file.read(bytes, 0, length, position);
  return bytes.buffer;
}

/** In the order of the file. */
export async function listTensors(file: FileHandle): Promise<PublishedTensor[]> {
  const length = Number(new BigUint64Array(await readAt(file, 0, 8))[0]);
  const json = Buffer.from(await readAt(file, 8, length)).toString();
  return Object.entries(
    JSON.parse(json) as Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>,
  )
    .filter(([name]) => name !== "__metadata__")
    .map(([name, { dtype, shape, data_offsets }]) => ({ name, dtype, shape, offset: 8 + length + data_offsets[0] }))
    .sort((a, b) => a.offset - b.offset);
}

/** `count` values of a tensor, after the first `skipped`. */
export async function readValues(
  file: FileHandle,
  { dtype, offset }: PublishedTensor,
  skipped: number,
  count: number,
): Promise<Float32Array> {
  if (dtype === "F32") return new Float32Array(await readAt(file, offset + 4 * skipped, 4 * count));
  // A bfloat16 is the upper half of a float32.
  const narrow = new Uint16Array(await readAt(file, offset + 2 * skipped, 2 * count));
  const wide = new Uint32Array(count);
  for (let i = 0; i < count; i++) wide[i] = narrow[i]! << 16;
  return new Float32Array(wide.buffer);
}
