/** IEEE 754 half precision, which Node 20 lacks. */

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** The bits of the nearest half, for a finite value within its range. */
export function toHalf(value: number): number {
  single[0] = value;
  const sign = (singleBits[0]! >>> 16) & 0x8000;
  const magnitude = singleBits[0]! & 0x7fffffff;
  const rebased = magnitude - ((127 - 15) << 23);
  // Below the smallest normal half, the steps are a constant 2^-24.
  return sign | (rebased < 1 << 23 ? Math.round(Math.abs(value) * 2 ** 24) : (rebased + 0x1000) >>> 13);
}

/** Infinities and NaNs come out as large finite values. */
export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const magnitude = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}
