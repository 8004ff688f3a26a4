import { HIT, levelChances, MISSED, outcomeAt } from "./registers.ts";

/** A number with its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** Standard errors on each side of a 95% interval. */
export const Z = 1.96;

/** Maximum likelihood overestimates by this share, divided by the number of registers (Ertl, arXiv 2308.16862). */
const BIAS = 0.48;

/**
 * Ertl's maximum-likelihood estimate of the number of identities, which needs no corrections for small or large counts.
 * It takes that number to be Poisson, under which each level of each register is hit independently.
 */
export function estimateDistinct(registers: Uint8Array): Estimate {
  const histogram = new Uint32Array(256);
  for (const register of registers) histogram[register] = (histogram[register] ?? 0) + 1;
  const present = [...histogram.keys()].filter((register) => histogram[register]);
  const count = (level: number, outcome: number): number =>
    present.reduce(
      (sum, register) => sum + (outcomeAt(register, level) === outcome ? (histogram[register] ?? 0) : 0),
      0,
    );
  const levels = levelChances(registers.length).map((chance, i) => ({
    chance,
    hits: count(i + 1, HIT),
    misses: count(i + 1, MISSED),
  }));
  const hitLevels = levels.filter(({ hits }) => hits > 0);
  const missed = levels.reduce((sum, { chance, misses }) => sum + chance * misses, 0);

  // The likelihood's slope only falls, so bisection finds its one root.
  let n = 2 ** 32;
  for (let step = 16; step > 1e-12; step /= 2) {
    const slope = hitLevels.reduce((sum, { chance, hits }) => sum + (hits * chance) / Math.expm1(n * chance), -missed);
    n *= 2 ** (slope > 0 ? step : -step);
  }
  const information = hitLevels.reduce(
    (sum, { chance, hits }) => sum + hits * (chance / (2 * Math.sinh((n * chance) / 2))) ** 2,
    0,
  );
  // The set is a fixed one, so the Poisson model's own variance, n, is no part of the error.
  const spread = Math.exp((Z * Math.sqrt(Math.max(1 / information - n, 0))) / n);
  const value = withoutBias(n, registers.length);
  return { value: Math.round(value), low: Math.floor(value / spread), high: Math.ceil(value * spread) };
}

export function withoutBias(count: number, registers: number): number {
  // While few registers are shared, the count is close to exact, and has next to no bias.
  return count / (1 + (BIAS * -Math.expm1(-count / registers)) / registers);
}
