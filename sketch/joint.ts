/*
 * Ertl's joint maximum likelihood (arXiv 1706.07290). Two sets are three disjoint parts, and each level of each register
 * is hit by each part independently. The likelihood is the product over all levels of what the two sketches show there.
 */
import { HIT, levelChances, MISSED, outcomeAt, UNKNOWN } from "./registers.ts";

/** A number for each part: only in the first set, only in the second, in both. */
export type Parts = readonly [number, number, number];
type Matrix = readonly [Parts, Parts, Parts];

export interface JointFit {
  /** The most likely sizes. */
  sizes: Parts;
  /**
   * The most likely sizes had one more identity been seen in each part. Intervals reach around these too, because a part
   * of which the registers show nothing has an estimate of zero with no spread, though it need not be empty.
   */
  centre: Parts;
  /** The variance at `centre` of a function of the sizes, from its gradient. */
  variance(gradient: Parts): number;
}

/** Levels that are as likely to be hit, and show the same. */
interface Cells {
  chance: number;
  first: number;
  second: number;
  count: number;
}

interface Surface {
  height: number;
  slope: Parts;
  information: Matrix;
}

/** The identities imagined in each part, round by round. They keep the sizes positive while the climb nears a zero. */
const FADING_PRIORS = [0.1, 0.01, 1e-3, 1e-4];
const MAX_STEPS = 100;

export function fitJointly(first: Uint8Array, second: Uint8Array, start: Parts): JointFit {
  const cells = tally(first, second);
  const centre = climb(cells, start, 1);
  const { information } = survey(cells, centre, 1);
  return {
    sizes: FADING_PRIORS.reduce((sizes, prior) => climb(cells, sizes, prior), centre),
    centre,
    // The sets are fixed ones, so the Poisson model's own variance, each part's size, is no part of the error.
    variance: (gradient) =>
      Math.max(
        dot(gradient, solve(information, gradient)) -
          dot(
            centre,
            parts((i) => gradient[i] ** 2),
          ),
        0,
      ),
  };
}

function tally(first: Uint8Array, second: Uint8Array): Cells[] {
  const pairs = new Map<number, number>();
  first.forEach((register, i) => {
    const pair = (register << 8) | (second[i] ?? 0);
    pairs.set(pair, (pairs.get(pair) ?? 0) + 1);
  });
  return levelChances(first.length).flatMap((chance, i) => {
    const byOutcomes: Cells[] = [];
    pairs.forEach((count, pair) => {
      const a = outcomeAt(pair >> 8, i + 1);
      const b = outcomeAt(pair & 255, i + 1);
      if (a !== UNKNOWN || b !== UNKNOWN)
        (byOutcomes[3 * a + b] ??= { chance, first: a, second: b, count: 0 }).count += count;
    });
    return byOutcomes.filter(Boolean);
  });
}

/** Fisher scoring, with steps halved until they lead upwards. */
function climb(cells: Cells[], start: Parts, prior: number): Parts {
  let sizes = start;
  let here = survey(cells, sizes, prior);
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const step = solve(here.information, here.slope);
    const gain = dot(step, here.slope);
    if (!(gain > 1e-7)) break;
    for (let length = Math.min(1, ...parts((i) => (step[i] < 0 ? (-0.9 * sizes[i]) / step[i] : 1))); ; length /= 2) {
      if (length < 1e-12) return sizes;
      const next = parts((i) => sizes[i] + length * step[i]);
      const there = survey(cells, next, prior);
      if (there.height >= here.height + 0.25 * length * gain) {
        [sizes, here] = [next, there];
        break;
      }
    }
  }
  return sizes;
}

/** The log-likelihood, its gradient, and the information as the sum of each cell's squared gradient. */
function survey(cells: Cells[], sizes: Parts, prior: number): Surface {
  const terms = cells.map((cell) => ({ count: cell.count, ...logChance(cell, sizes) }));
  const sum = (of: (term: (typeof terms)[number]) => number): number =>
    terms.reduce((total, term) => total + term.count * of(term), 0);
  const row = (i: 0 | 1 | 2): Parts =>
    parts((j) => sum(({ slope }) => slope[i] * slope[j]) + (i === j ? prior / sizes[i] ** 2 : 0));
  return {
    height: sum(({ height }) => height) + prior * Math.log(sizes[0] * sizes[1] * sizes[2]),
    slope: parts((i) => sum(({ slope }) => slope[i]) + prior / sizes[i]),
    information: [row(0), row(1), row(2)],
  };
}

function logChance({ chance, first, second }: Cells, sizes: Parts): { height: number; slope: Parts } {
  const hit = (size: number): number => -Math.expm1(-size * chance);
  if (first === HIT && second === HIT) {
    const [a, b, both] = parts((i) => hit(sizes[i]));
    const total = both + (1 - both) * a * b;
    const scale = (chance * (1 - both)) / total;
    return { height: Math.log(total), slope: [scale * (1 - a) * b, scale * a * (1 - b), scale * (1 - a * b)] };
  }
  // A miss rules out both parts of that set. A hit then came from the parts of the other set that are left.
  const absent: Parts = [
    Number(first === MISSED),
    Number(second === MISSED),
    Number(first === MISSED || second === MISSED),
  ];
  const height = -chance * dot(absent, sizes);
  if (first !== HIT && second !== HIT) return { height, slope: parts((i) => -chance * absent[i]) };
  const causes: Parts = [Number(first === HIT), Number(second === HIT), 1 - absent[2]];
  const size = dot(causes, sizes);
  return {
    height: height + Math.log(hit(size)),
    slope: parts((i) => chance * (causes[i] / Math.expm1(size * chance) - absent[i])),
  };
}

/** By Cramer's rule. The matrix is symmetric. */
function solve([a, b, c]: Matrix, right: Parts): Parts {
  const inverse = [cross(b, c), cross(c, a), cross(a, b)] as const;
  return parts((i) => dot(inverse[i], right) / dot(a, inverse[0]));
}

function cross(a: Parts, b: Parts): Parts {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function dot(a: Parts, b: Parts): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function parts(of: (part: 0 | 1 | 2) => number): Parts {
  return [of(0), of(1), of(2)];
}
