import type { Point } from "../detect/index.ts";
import type { Skips } from "./skips.ts";

/** Where the points of one series go, in time order. */
export interface Sink {
  push(point: Point): void;
  end(): void;
}

/** A row that exports overlap on comes twice, so it is looked for among this many of the same time. */
const SAME_TIME = 4;
const HOUR = 3_600_000;

/** Hands one series to its sink: at once if the points come in order, else sorted at the end. */
export class Track {
  readonly sink: Sink;
  points = 0;
  /** The time of the first point. */
  first: number | undefined;
  isOrdered = true;
  /** The points in a row that came too late, and by more than a change of clocks explains. */
  late = 0;
  private readonly skips: Skips;
  private time = -Infinity;
  private valuesAtTime: number[] = [];
  private readonly times: number[] = [];
  private readonly values: number[] = [];

  constructor(sink: Sink, skips: Skips) {
    this.sink = sink;
    this.skips = skips;
  }

  pass(time: number, value: number, line: number | undefined): void {
    if (time < this.time) {
      this.isOrdered = false;
      if (this.time - time > HOUR) this.late++;
      return this.skips.add("earlier than the row before it", line);
    }
    this.late = 0;
    if (time > this.time) this.valuesAtTime = [value];
    else if (this.valuesAtTime.length <= SAME_TIME) {
      if (this.valuesAtTime.includes(value)) return this.skips.add("the same time and value again", line);
      this.valuesAtTime.push(value);
    }
    this.time = time;
    this.first ??= time;
    this.points++;
    this.sink.push({ time, value });
  }

  keep(time: number, value: number): void {
    this.times.push(time);
    this.values.push(value);
  }

  /** Passes what was kept, and pauses now and then. Points of the same time keep their order, oldest first. */
  *release(): Generator<void> {
    const { times, values } = this;
    const order = Uint32Array.from(times.keys());
    if ((times[0] ?? 0) > (times.at(-1) ?? 0)) order.reverse();
    order.sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0));
    for (const [done, i] of order.entries()) {
      if (done % 2 ** 16 === 0) yield;
      this.pass(times[i] ?? NaN, values[i] ?? NaN, undefined);
    }
    times.length = values.length = 0;
  }
}
