import type { Point } from "./anomaly.ts";
import { median } from "./robust.ts";

/** In steps. */
export const SHORTEST_PERIOD = 4;
/** At a period, points differ by less than this share of what they do at the shorter lags. */
const MOST_MISMATCH = 0.35;

/** The usual time from one point to the next. */
export function stepOf(points: readonly Point[]): number {
  const steps = timeSpans(points, 1).filter((step) => step > 0);
  return steps.length > 0 ? median(steps) : 1;
}

/** The time after which the points repeat, if they do so at least three times. */
export function findPeriod(points: readonly Point[]): number | undefined {
  const values = Float64Array.from(points, (point) => point.value);
  const mismatch = [Infinity];
  const dips: number[] = [];
  const at = (lag: number): number => mismatch[lag] ?? Infinity;
  let sum = 0;
  for (let lag = 1; lag <= values.length / 3 + 1; lag++) {
    mismatch.push(mismatchAt(values, lag));
    sum += at(lag);
    const last = lag - 1;
    const isDip = at(last) < at(last - 1) && at(last) <= at(lag);
    if (last >= SHORTEST_PERIOD && isDip && at(last) < (MOST_MISMATCH * sum) / lag) dips.push(last);
  }
  // Every multiple of the period fits too, and by chance a little better.
  const best = Math.min(...dips.map(at));
  const first = dips.find((lag) => at(lag) <= 1.3 * best);
  if (first === undefined) return undefined;
  const [lag = first] = dips.filter((dip) => dip < 1.5 * first).sort((a, b) => at(a) - at(b));
  return median(timeSpans(points, lag)) || undefined;
}

/** The variance of the change over `lag` points, which a trend leaves alone. */
function mismatchAt(values: Float64Array, lag: number): number {
  let sum = 0;
  let squares = 0;
  for (let i = lag; i < values.length; i++) {
    const change = (values[i] ?? 0) - (values[i - lag] ?? 0);
    sum += change;
    squares += change * change;
  }
  const count = values.length - lag;
  return Math.max(0, squares / count - (sum / count) ** 2);
}

function timeSpans(points: readonly Point[], lag: number): number[] {
  return points.slice(lag).map((point, i) => point.time - (points[i]?.time ?? 0));
}
