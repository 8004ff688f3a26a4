/** Reads bfloat16 and float32 safetensors. Only files that have matched a pinned hash get here. */
import type { FileHandle } from "node:fs/promises";
import { z } from "zod";
import { MasreadError } from "../../errors.ts";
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

const VALUE_BYTES = { BF16: 2, F32: 4, I64: 8 };
/** Published tables take some tens of kilobytes. */
const TABLE_BYTES = 2 ** 24;

const Table = z.record(
  z.string(),
  z.object({
    dtype: z.enum(["BF16", "F32", "I64"]),
    shape: z.array(z.int().positive()).min(1),
    data_offsets: z.tuple([z.int().nonnegative(), z.int()]),
  }),
);

const malformed = (): MasreadError => new MasreadError("MODEL_UNAVAILABLE", "The model's files are malformed.");

async function readAt(file: FileHandle, position: number, length: number): Promise<ArrayBuffer> {
  if (!Number.isInteger(length) || length <= 0) throw malformed();
  const bytes = new Uint8Array(length);
  if ((await file.read(bytes, 0, length, position)).bytesRead < length) throw malformed();
  return bytes.buffer;
}

/** In the order of the file. Each lies within the file, so no shape can make the import run on. */
export async function listTensors(file: FileHandle): Promise<PublishedTensor[]> {
  const length = Number(new BigUint64Array(await readAt(file, 0, 8))[0]);
  if (length > TABLE_BYTES) throw malformed();
  const { __metadata__: _, ...listed } = JSON.parse(Buffer.from(await readAt(file, 8, length)).toString()) as Record<
    string,
    unknown
  >;
  const { size } = await file.stat();
  const tensors = Object.entries(Table.parse(listed)).map(
    ([
      name,
      {
        dtype,
        shape,
        data_offsets: [from, to],
      },
    ]) => {
      if (to - from !== shape.reduce((a, b) => a * b, VALUE_BYTES[dtype]) || 8 + length + to > size) throw malformed();
      return { name, dtype, shape, offset: 8 + length + from };
    },
  );
  return tensors.sort((a, b) => a.offset - b.offset);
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
