/** Reads bfloat16 safetensors. Only files that have matched a pinned hash get here. */
import type { FileHandle } from "node:fs/promises";

export interface PublishedTensor {
  name: string;
  shape: number[];
  /** Where its values start in the file. */
  offset: number;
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
  return Object.entries(JSON.parse(json) as Record<string, { shape: number[]; data_offsets: [number, number] }>)
    .filter(([name]) => name !== "__metadata__")
    .map(([name, { shape, data_offsets }]) => ({ name, shape, offset: 8 + length + data_offsets[0] }))
    .sort((a, b) => a.offset - b.offset);
}

/** A bfloat16 is the upper half of a float32. */
export async function readValues(file: FileHandle, offset: number, count: number): Promise<Float32Array> {
  const narrow = new Uint16Array(await readAt(file, offset, 2 * count));
  const wide = new Uint32Array(count);
  for (let i = 0; i < count; i++) wide[i] = narrow[i]! << 16;
  return new Float32Array(wide.buffer);
}
