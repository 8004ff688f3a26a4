import type { Point } from "./anomaly.ts";
import { Gauge, type Pass } from "./gauge.ts";
import { type Alarm, ONE_POINT, Scales } from "./scales.ts";
import { RunningMedian, SMOOTHED } from "./smoother.ts";

/** A wait of more than this many steps is a gap. */
const GAP_STEPS = 4;
/** A step throws the running views off until it has passed through them. */
const LOCAL = { ...ONE_POINT, unlearned: SMOOTHED + 2 };

/** Compares each point with all the values before it, with the level just before it, and with their direction. */
export class LevelWatch {
  private readonly values = new Scales();
  private readonly jumps = new Gauge(LOCAL);
  private readonly bends = new Gauge(LOCAL);
  private readonly step: number;
  private level = new RunningMedian();
  private lastTime = Infinity;
  private stale = 0;

  constructor(step: number) {
    this.step = step;
  }

  get mean(): number {
    return this.values.point.mean;
  }

  /** The standard deviation of the values. */
  get spread(): number {
    return this.values.point.sigma;
  }

  /** The standard deviation of what the points just before cannot foretell. */
  get noise(): number {
    return Math.min(this.spread, this.jumps.sigma, this.bends.sigma);
  }

  check(pass: Pass, { time, value }: Point, leastSigma: number): Alarm | undefined {
    // A series moves on during a gap, and the running views must catch up.
    if (time - this.lastTime > GAP_STEPS * this.step) this.stale = SMOOTHED + 2;
    this.lastTime = time;
    const fresh = this.stale === 0;
    if (!fresh) this.stale--;
    const jumped = fresh && this.jumps.check(pass, value - this.level.value, leastSigma);
    const bent = fresh && this.bends.check(pass, value - this.values.smoother.ahead, leastSigma);
    this.level.add(value);
    const alarm = this.values.check(pass, value, this.noise, leastSigma);
    return jumped || (bent && this.bends.sigma < this.jumps.sigma) ? "sudden" : alarm;
  }

  /** Keeps what was learned, and gets ready to see the same points again. */
  rewind(leastSigma: number): void {
    this.values.rewind(leastSigma);
    this.jumps.settle(leastSigma);
    this.bends.settle(leastSigma);
    this.level = new RunningMedian();
    this.lastTime = Infinity;
    this.stale = 0;
  }
}
