import type { Point } from "./anomaly.ts";
import { medianOfThree } from "./robust.ts";

export const DAY = 86_400_000;

/** One turn of a cycle is remembered as at most this many means. */
const BINS_A_TURN = 1024;
export const TURNS = 3;

/** The last turns of one period. Points are placed by their time, so gaps and any sampling step do no harm. */
export class Cycle {
  readonly period: number;
  private readonly width: number;
  private readonly capacity: number;
  private readonly means: number[] = [];
  private origin: number | undefined;
  private newest = -1;
  private filled = 0;

  constructor(period: number, step: number) {
    this.period = period;
    this.width = step * Math.ceil(period / step / BINS_A_TURN);
    // Half a turn more, to look back at the lead-up to an event.
    this.capacity = Math.ceil(((TURNS + 0.5) * period) / this.width) + 128;
  }

  add({ time, value }: Point): void {
    this.origin ??= time;
    const bin = this.binAt(time);
    if (bin > this.newest) {
      for (let at = Math.max(this.newest + 1, bin - this.capacity); at <= bin; at++)
        this.means[at % this.capacity] = NaN;
      this.newest = bin;
      this.filled = 0;
    }
    const mean = this.filled === 0 ? 0 : this.meanOf(bin);
    this.means[bin % this.capacity] = mean + (value - mean) / ++this.filled;
  }

  /** The value so many turns before `time`, or NaN. */
  before(time: number, turns: number): number {
    return this.meanOf(this.binAt(time - turns * this.period));
  }

  /** What the earlier turns agree on, or NaN with fewer than two. Of two, the one nearer to `guess` is believed. */
  expected(time: number, guess: number): number {
    const a = this.before(time, 1);
    const b = this.before(time, 2);
    const c = this.before(time, 3);
    if (Number.isNaN(a)) return medianOfThree(guess, b, c);
    return medianOfThree(a, Number.isNaN(b) ? guess : b, Number.isNaN(c) && !Number.isNaN(b) ? guess : c);
  }

  /** How far a point is from what happened at about its time in the last turn. */
  distance({ time, value }: Point): number {
    const bin = this.binAt(time - this.period);
    const near = [bin - 1, bin, bin + 1].map((at) => this.meanOf(at)).filter((mean) => !Number.isNaN(mean));
    return Math.max(0, Math.min(...near) - value, value - Math.max(...near));
  }

  private binAt(time: number): number {
    return Math.round((time - (this.origin ?? time)) / this.width);
  }

  private meanOf(bin: number): number {
    const held = bin >= 0 && bin <= this.newest && bin > this.newest - this.capacity;
    return held ? (this.means[bin % this.capacity] ?? NaN) : NaN;
  }
}
