import { type Point, WARM_UP } from "./anomaly.ts";
import { Cycle, DAY } from "./cycle.ts";
import type { Pass } from "./gauge.ts";
import { findPeriod, SHORTEST_PERIOD } from "./period.ts";
import { type Alarm, Scales } from "./scales.ts";

/** The points that are kept to search for a period, which can be a third as long. */
const KEPT = 2048;
/** A cycle is a pattern of the series if it leaves less than this share of the spread unexplained. */
const PATTERN_SHARE = 0.7;

/** Compares each point with the same moment in the earlier turns of a cycle. */
export class CycleWatch {
  readonly cycle: Cycle;
  private readonly residuals = new Scales();

  constructor(period: number, step: number) {
    this.cycle = new Cycle(period, step);
  }

  get noise(): number {
    return this.residuals.point.sigma;
  }

  isPatternOf(spread: number): boolean {
    return this.noise < PATTERN_SHARE * spread;
  }

  check(pass: Pass, point: Point, leastSigma: number): Alarm | undefined {
    const { time, value } = point;
    const fromLast = value - this.cycle.before(time, 1);
    const fromUsual = value - this.cycle.expected(time, value);
    this.cycle.add(point);
    if (Number.isNaN(fromLast)) return undefined;
    // The last turn follows a trend best, but its own events must not come back as echoes. So one turn cannot accuse.
    const residual = Math.abs(fromUsual) < Math.abs(fromLast) ? fromUsual : fromLast;
    return this.residuals.check(Number.isNaN(fromUsual) ? "learn" : pass, residual, this.noise, leastSigma);
  }
}

/** The cycles that a series may follow: the day, the week, and the best period that its own points show. */
export class Cycles {
  watches: CycleWatch[];
  private readonly calendar: CycleWatch[];
  private readonly step: number;
  private found: CycleWatch | undefined;
  private readonly times: number[] = [];
  private readonly values: number[] = [];
  private count = 0;
  private nextSearch = 2 * WARM_UP;

  constructor(step: number) {
    this.step = step;
    const periods = [DAY, 7 * DAY].filter((period) => period >= SHORTEST_PERIOD * step);
    if (DAY / 24 > (KEPT / 3) * step) periods.unshift(DAY / 24);
    this.calendar = periods.map((period) => new CycleWatch(period, step));
    this.watches = this.calendar;
  }

  /** The one that explains the series best, if any does. */
  pattern(spread: number): CycleWatch | undefined {
    return this.watches.filter((watch) => watch.isPatternOf(spread)).sort((a, b) => a.noise - b.noise)[0];
  }

  /** Searches ever more rarely, which keeps the time linear. */
  search({ time, value }: Point, leastSigma: number): void {
    if (this.nextSearch - ++this.count >= KEPT) return;
    this.times.push(time);
    this.values.push(value);
    if (this.count < this.nextSearch) return;
    this.nextSearch = Math.ceil(this.count * 1.5);
    const points = this.times.map((kept, i) => ({ time: kept, value: this.values[i] ?? NaN }));
    const unneeded = points.length - Math.max(0, KEPT - (this.nextSearch - this.count));
    this.times.splice(0, unneeded);
    this.values.splice(0, unneeded);

    const period = findPeriod(points);
    if (period === undefined || period === this.found?.cycle.period) return;
    if (this.calendar.some(({ cycle }) => Math.abs(cycle.period - period) < 0.03 * period)) return;
    const watch = new CycleWatch(period, this.step);
    for (const point of points) watch.check("learn", point, leastSigma);
    if (this.found && this.found.noise <= watch.noise) return;
    this.found = watch;
    this.watches = [...this.calendar, watch];
  }
}
