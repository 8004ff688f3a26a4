import { type Estimate, withoutBias, Z } from "./estimate.ts";
import { HashList } from "./hash-list.ts";
import { dot, fitJointly, type Parts, parts } from "./joint.ts";
import { Sketch } from "./sketch.ts";

/** Each with its 95% interval, which has no width if the overlap is exact. A share of an empty set is 0. */
export interface Overlap {
  exact: boolean;
  union: Estimate;
  intersection: Estimate;
  jaccard: Estimate;
  /** The share of the first set that is in the second. */
  firstInSecond: Estimate;
  secondInFirst: Estimate;
}

/* Which parts make up each set. */
const FIRST: Parts = [1, 0, 1];
const SECOND: Parts = [0, 1, 1];
const EITHER: Parts = [1, 1, 1];
const BOTH: Parts = [0, 0, 1];

export function overlap(first: Sketch, second: Sketch): Overlap {
  if (first.hashes && second.hashes) return exactOverlap(first.hashes, second.hashes);
  const [a, b] = [first.count(), second.count()];
  // The union is the merged sketch's count, so that it is the same number wherever it is asked for.
  const { distinct, low, high } = Sketch.union([first, second]).count();
  const union = { value: distinct, low, high };
  if (a.distinct === 0 || b.distinct === 0) {
    const none = exactly(0);
    return { exact: false, union, intersection: none, jaccard: none, firstInSecond: none, secondInFirst: none };
  }

  const registers = Math.min(first.registers, second.registers);
  const half = Math.min(a.distinct, b.distinct) / 2;
  const fit = fitJointly(first.toRegisters(registers), second.toRegisters(registers), [
    a.distinct - half,
    b.distinct - half,
    half,
  ]);
  const within = (value: number, centre: number, gradient: Parts, most: number): Estimate => {
    const margin = Z * Math.sqrt(fit.variance(gradient));
    return {
      value,
      low: Math.max(Math.min(centre, value) - margin, 0),
      high: Math.min(Math.max(centre, value) + margin, most),
    };
  };
  const shareOf = (set: Parts): Estimate => {
    const size = dot(set, fit.centre);
    const centre = fit.centre[2] / size;
    // Rounding takes off what the last prior left in an empty part.
    const sizes = parts((i) => Math.round(fit.sizes[i]));
    return within(
      sizes[2] / Math.max(dot(set, sizes), 1),
      centre,
      parts((i) => (BOTH[i] - centre * set[i]) / size),
      1,
    );
  };

  const shared = Math.min(Math.round(withoutBias(fit.sizes[2], registers)), a.distinct, b.distinct, distinct);
  const both = within(shared, fit.centre[2], BOTH, Math.min(a.high, b.high));
  return {
    exact: false,
    union,
    intersection: { value: shared, low: Math.floor(both.low), high: Math.ceil(both.high) },
    jaccard: shareOf(EITHER),
    firstInSecond: shareOf(FIRST),
    secondInFirst: shareOf(SECOND),
  };
}

function exactOverlap(first: HashList, second: HashList): Overlap {
  const either = new HashList();
  for (const list of [first, second]) list.forEach((high, low) => either.add(high, low));
  const shared = first.size + second.size - either.size;
  const shareOf = ({ size }: HashList): Estimate => exactly(size === 0 ? 0 : shared / size);
  return {
    exact: true,
    union: exactly(either.size),
    intersection: exactly(shared),
    jaccard: shareOf(either),
    firstInSecond: shareOf(first),
    secondInFirst: shareOf(second),
  };
}

function exactly(value: number): Estimate {
  return { value, low: value, high: value };
}
