import { medianOfThree } from "./robust.ts";

/** The points of a running view. Odd, so that it has a middle. */
export const SMOOTHED = 15;
const MIDDLE = (SMOOTHED - 1) / 2;
const SQUARES = (SMOOTHED * (SMOOTHED ** 2 - 1)) / 12;

/** Running views of a measure that one stray point does not move. Each is NaN until it has its points. */
export class Smoother {
  /** The median of the last three values. */
  brief = NaN;
  /** The mean of the last `SMOOTHED` of those. Unlike a median, it moves in small steps on a counter. */
  slow = NaN;
  /** Where a straight line through them puts the next value. */
  ahead = NaN;
  private previous = NaN;
  private beforeThat = NaN;
  private readonly briefs = new Float64Array(SMOOTHED).fill(NaN);
  private next = 0;

  add(value: number): void {
    this.brief = medianOfThree(value, this.previous, this.beforeThat);
    this.beforeThat = this.previous;
    this.previous = value;
    this.briefs[this.next] = this.brief;
    this.next = (this.next + 1) % SMOOTHED;
    let sum = 0;
    let moment = 0;
    for (let i = 0; i < SMOOTHED; i++) {
      const brief = this.briefs[(this.next + i) % SMOOTHED] ?? 0;
      sum += brief;
      moment += brief * (i - MIDDLE);
    }
    this.slow = sum / SMOOTHED;
    // A median of three is one point late.
    this.ahead = this.slow + (moment / SQUARES) * (MIDDLE + 2);
  }
}

/** The median of the last `SMOOTHED` values. */
export class RunningMedian {
  private readonly arrived = new Float64Array(SMOOTHED).fill(Infinity);
  private readonly sorted = new Float64Array(SMOOTHED).fill(Infinity);
  private count = 0;

  get value(): number {
    return this.count < SMOOTHED ? NaN : (this.sorted[MIDDLE] ?? NaN);
  }

  add(value: number): void {
    const { sorted, arrived } = this;
    const slot = this.count++ % SMOOTHED;
    let at = 0;
    while (sorted[at] !== arrived[slot]) at++;
    arrived[slot] = value;
    for (; at > 0 && (sorted[at - 1] ?? 0) > value; at--) sorted[at] = sorted[at - 1] ?? 0;
    for (; at < SMOOTHED - 1 && (sorted[at + 1] ?? 0) < value; at++) sorted[at] = sorted[at + 1] ?? 0;
    sorted[at] = value;
  }
}
