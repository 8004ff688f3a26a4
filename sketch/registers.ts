/*
 * A hash's first bits choose a register, and the position of the first 1 among the rest is its level.
 * HyperLogLog keeps each register's highest level, which takes six bits. The byte's other two say whether the two levels
 * below it were hit too, as in Ertl's UltraLogLog (arXiv 2308.16862). That cuts the standard error from 1.04 to 0.76
 * over the root of the number of registers, and merging stays exact.
 */

/** What a register tells of one level. */
export const MISSED = 0;
export const HIT = 1;
export const UNKNOWN = 2;

export function addHash(registers: Uint8Array, high: number, low: number): void {
  const bits = indexBits(registers.length);
  const rest = high << bits;
  const level = 1 + (rest === 0 ? 32 - bits + Math.clz32(low) : Math.clz32(rest));
  const index = high >>> (32 - bits);
  registers[index] = join(registers[index] ?? 0, level << 2);
}

/** Adds what `source` has seen to `target`, which may have fewer registers. */
export function addRegisters(target: Uint8Array, source: Uint8Array): void {
  const dropped = indexBits(source.length) - indexBits(target.length);
  for (let i = 0; i < source.length; i++) {
    const register = source[i] ?? 0;
    if (register === 0) continue;
    // The bits that no longer choose the register now come first in the level.
    const lead = i & ((1 << dropped) - 1);
    const moved = lead === 0 ? register + (dropped << 2) : (Math.clz32(lead) - (32 - dropped) + 1) << 2;
    target[i >> dropped] = join(target[i >> dropped] ?? 0, moved);
  }
}

function join(a: number, b: number): number {
  const upper = Math.max(a, b);
  const lower = Math.min(a, b);
  const gap = (upper >> 2) - (lower >> 2);
  return lower === 0 || gap > 2 ? upper : upper | (((4 | (lower & 3)) >> gap) & 3);
}

export function outcomeAt(register: number, level: number): number {
  const depth = (register >> 2) - level;
  if (depth < 0) return MISSED;
  return depth > 2 ? UNKNOWN : ((4 | (register & 3)) >> (2 - depth)) & 1;
}

/** For each level from 1, the chance that an identity falls on that level of one given register. */
export function levelChances(registers: number): number[] {
  const bits = 64 - indexBits(registers);
  return Array.from({ length: bits + 1 }, (_, i) => 2 ** -Math.min(i + 1, bits) / registers);
}

/** Whether adding hashes can give these bytes. */
export function arePossible(registers: Uint8Array): boolean {
  const levels = levelChances(registers.length).length;
  const isPossible = (register: number): boolean =>
    register >> 2 <= levels && (register >= 12 || [0, 4, 8, 10].includes(register));
  return registers.every(isPossible) && registers.some(Boolean);
}

export function indexBits(registers: number): number {
  return 31 - Math.clz32(registers);
}
