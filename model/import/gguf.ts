import { GGMLQuantizationType, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";
import { byteSize, encodeWeights } from "./weights.ts";
import type { WeightType } from "./weights.ts";

const ALIGNMENT = 32;

/** A plain number is a UINT32. */
export type MetadataValue = string | number | boolean | string[] | Int32Array | { float: number };

export interface Tensor {
  name: string;
  /** Rows first, as safetensors has it. */
  shape: number[];
  type: WeightType;
  /** The values in order, in pieces of whole rows. */
  values(): AsyncIterable<Float32Array> | Iterable<Float32Array>;
}

export interface Converted {
  metadata: Record<string, MetadataValue>;
  tensors: Tensor[];
}

export function tensorBytes({ type, shape }: Tensor): number {
  return byteSize(
    type,
    shape.reduce((a, b) => a * b),
  );
}

function typed(value: MetadataValue): object {
  const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32 } = GGUFValueType;
  if (value instanceof Int32Array) return { value: [...value], type: ARRAY, subType: INT32 };
  if (Array.isArray(value)) return { value, type: ARRAY, subType: STRING };
  if (typeof value === "object") return { value: value.float, type: FLOAT32 };
  return { value, type: typeof value === "string" ? STRING : typeof value === "number" ? UINT32 : BOOL };
}

const padding = (size: number): number => (ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT;
const u32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
const u64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);

function header(metadata: Record<string, MetadataValue>, tensors: Tensor[]): Buffer {
  const entries = Object.entries(metadata).map(([key, value]) => [key, typed(value)] as const);
  const fields = {
    version: { value: 3, type: GGUFValueType.UINT32 },
    tensor_count: { value: BigInt(tensors.length), type: GGUFValueType.UINT64 },
    kv_count: { value: BigInt(entries.length), type: GGUFValueType.UINT64 },
    ...Object.fromEntries(entries),
  } as Parameters<typeof serializeGgufMetadata>[0];
  // The library writes no tensor table, and the table must follow the metadata without padding.
  const parts = [serializeGgufMetadata(fields, { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    const { name, shape, type } = tensor;
    parts.push(u64(Buffer.byteLength(name)), Buffer.from(name), u32(shape.length), ...shape.toReversed().map(u64));
    parts.push(u32(GGMLQuantizationType[type]), u64(offset));
    offset += tensorBytes(tensor) + padding(tensorBytes(tensor));
  }
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes], bytes.length + padding(bytes.length));
}

/** The bytes of a GGUF version 3 file, piece by piece. */
export async function* ggufBytes(
  metadata: Record<string, MetadataValue>,
  tensors: Tensor[],
): AsyncGenerator<Uint8Array> {
  yield header(metadata, tensors);
  for (const tensor of tensors) {
    for await (const values of tensor.values()) yield encodeWeights(tensor.type, values);
    yield new Uint8Array(padding(tensorBytes(tensor)));
  }
}
