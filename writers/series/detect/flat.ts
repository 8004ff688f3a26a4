import type { Point } from "./anomaly.ts";

const SHORTEST = 16;
/** A series must have moved this often for standing still to be news. */
const FEWEST_CHANGES = 30;
/** A flat line is this many times as long as the third longest run before it. */
const MARGIN = 5;

/** Follows runs of one value. */
export class FlatWatch {
  /** The first point of the current run. */
  first: Point = { time: NaN, value: NaN };
  private length = 0;
  private changes = 0;
  private longest = [0, 0, 0];

  /** Whether the run becomes too long with this point. */
  check(point: Point): boolean {
    const usual = this.longest[2] ?? 0;
    if (point.value !== this.first.value) {
      if (this.length > usual) this.longest = [...this.longest, this.length].sort((a, b) => b - a).slice(0, 3);
      this.first = point;
      this.length = 0;
      this.changes++;
    }
    return ++this.length === Math.max(SHORTEST, MARGIN * usual) && this.changes > FEWEST_CHANGES;
  }
}
