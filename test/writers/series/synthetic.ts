import type { Point } from "../../../writers/series/index.ts";

export const START = Date.UTC(2024, 4, 1);
export const MINUTE = 60_000;

/** Seeded draws from the usual distributions. */
export function draws(seed: number) {
  let state = seed;
  const uniform = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
  return {
    uniform,
    normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
    laplace: () => Math.log(uniform() / uniform()),
    poisson: (mean: number) => {
      let count = 0;
      for (let product = uniform(); product > Math.exp(-mean); product *= uniform()) count++;
      return count;
    },
  };
}

export function pointsOf(length: number, valueAt: (i: number) => number, step = 5 * MINUTE): Point[] {
  return Array.from({ length }, (_, i) => ({ time: START + i * step, value: valueAt(i) }));
}

export function wave(i: number, period: number): number {
  return 20 * Math.sin((2 * Math.PI * i) / period);
}

export function rowsOf(points: Point[]): string[] {
  return points.map(({ time, value }) => `${new Date(time).toISOString()},${value}\n`);
}
