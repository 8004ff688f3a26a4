/** ggml's formats for weights. Only exactly rounded arithmetic is used, so every machine gives the same bytes. */
import { toHalf } from "../half.ts";

export type WeightType = "F32" | "Q4_0" | "Q8_0";

/** Quantised weights share one half-precision scale in groups of this size. */
const GROUP = 32;
const GROUP_BYTES: Record<WeightType, number> = { F32: 4 * GROUP, Q8_0: 2 + GROUP, Q4_0: 2 + GROUP / 2 };

export function byteSize(type: WeightType, values: number): number {
  return (values / GROUP) * GROUP_BYTES[type];
}

export function encodeWeights(type: WeightType, values: Float32Array): Uint8Array {
  if (type === "F32") return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const out = new Uint8Array(byteSize(type, values.length));
  for (let from = 0, at = 0; from < values.length; from += GROUP) {
    let extreme = 0;
    for (let i = from; i < from + GROUP; i++) if (Math.abs(values[i]!) > Math.abs(extreme)) extreme = values[i]!;
    // Q4_0 has the levels -8 to 7, and spends the odd one out on the extreme value.
    const scale = type === "Q8_0" ? Math.abs(extreme) / 127 : extreme / -8;
    const inverse = scale === 0 ? 0 : 1 / scale;
    const half = toHalf(scale);
    out[at++] = half & 0xff;
    out[at++] = half >> 8;
    if (type === "Q8_0") {
      for (let i = from; i < from + GROUP; i++) out[at++] = ((values[i]! * inverse + 128.5) | 0) - 128;
    } else {
      for (let i = from; i < from + GROUP / 2; i++) {
        const low = Math.min(15, (values[i]! * inverse + 8.5) | 0);
        const high = Math.min(15, (values[i + GROUP / 2]! * inverse + 8.5) | 0);
        out[at++] = low | (high << 4);
      }
    }
  }
  return out;
}
