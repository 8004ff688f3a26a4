import { WARM_UP } from "./anomaly.ts";
import { OUTLIER_SIGMAS, spreadOf } from "./robust.ts";

/** An alarm is both many standard deviations out and well past the usual extremes. A heavy tail raises both bars. */
export interface Strictness {
  sigmas: number;
  /** What a heavy tail may raise `sigmas` to. */
  mostSigmas: number;
  /** What it may raise the margin to: the factor by which an alarm passes the usual extreme. */
  mostMargin: number;
  /** The points of an incident that teach nothing, so that it does not hide the next one. */
  unlearned: number;
}

/** The first points of a series are all learned before any is judged. Later ones are taken: judged, then learned. */
export type Pass = "learn" | "judge" | "take";

const STRETCHES = 64;
/** The usual extreme is that of the stretch with this rank, so a few events in the past do not hide the next one. */
const RANK = 5;
const LEAST_MARGIN = 1.4;
/** On a short past a heavy tail cannot be told from chance, and a plain spike must still be found. */
const SHORT = { points: 512, margin: 2.5 };
/** With `most` alarms in about so many `points`, they are no incidents but how the series behaves, and are learned. */
const INCIDENTS = { points: 1000, most: 3.5 };
const GAUSSIAN_KURTOSIS = 3;

/** The greatest value of each stretch of the past. The stretches double in length, so their number stays small. */
class Tail {
  usual = 0;
  private peaks: number[] = [];
  private peak = -Infinity;
  private filled = 0;
  private length = 1;

  add(value: number): void {
    if (value > this.peak) this.peak = value;
    if (++this.filled < this.length) return;
    this.peaks.push(this.peak);
    this.peak = -Infinity;
    this.filled = 0;
    if (this.peaks.length === STRETCHES) {
      const { peaks } = this;
      this.peaks = Array.from({ length: STRETCHES / 2 }, (_, i) => Math.max(...peaks.slice(2 * i, 2 * i + 2)));
      this.length *= 2;
    }
    this.usual = new Float64Array(this.peaks).sort().at(-RANK) ?? value;
  }
}

/** Learns how one measure of a series behaves, and says when it goes far beyond that. */
export class Gauge {
  mean = 0;
  /** Infinite until enough has been learned. */
  sigma = Infinity;
  private squares = 0;
  private fourths = 0;
  private count = 0;
  private first: number[] | undefined = [];
  private readonly high = new Tail();
  private readonly low = new Tail();
  private readonly strictness: Strictness;
  /** Recent sigmas, smoothed. After an alarm the gauge is silent until they are below one, so an event alarms once. */
  private excursion = 0;
  private sinceAlarm = 0;
  private recentAlarms = 0;

  constructor(strictness: Strictness) {
    this.strictness = strictness;
  }

  get isExcited(): boolean {
    return Math.abs(this.excursion) > 1;
  }

  /** Whether an excursion begins at this value. NaN stands for no value. */
  check(pass: Pass, value: number, leastSigma: number): boolean {
    if (Number.isNaN(value)) return false;
    const alarm = pass !== "learn" && this.judge(value, Math.max(this.sigma, leastSigma), leastSigma);
    if (pass === "judge") return alarm;
    this.sinceAlarm++;
    if (alarm) {
      this.recentAlarms = this.recentAlarms * Math.exp(-this.sinceAlarm / INCIDENTS.points) + 1;
      this.sinceAlarm = 0;
    }
    const isIncident =
      this.isExcited && this.recentAlarms < INCIDENTS.most && this.sinceAlarm < this.strictness.unlearned;
    if (!isIncident) this.learn(value, leastSigma);
    return alarm;
  }

  /** Ends the warm-up with what has been learned so far. */
  settle(leastSigma: number): void {
    if (!this.first || this.first.length < RANK) return;
    const { centre, sigma } = spreadOf(this.first, leastSigma);
    this.count = this.first.length;
    this.mean = centre;
    this.sigma = sigma;
    this.squares = sigma * sigma * this.count;
    let wasOutlier = false;
    for (const value of this.first) {
      const isOutlier = Math.abs(value - centre) > OUTLIER_SIGMAS * Math.max(sigma, leastSigma);
      if (!isOutlier) this.fourths += (value - centre) ** 4;
      // A run of outliers is one event, and must not pass for the usual extreme.
      if (!(isOutlier && wasOutlier)) this.addToTails(value);
      wasOutlier = isOutlier;
    }
    this.first = undefined;
  }

  private learn(value: number, leastSigma: number): void {
    if (this.first) {
      if (this.first.push(value) === WARM_UP) this.settle(leastSigma);
      return;
    }
    this.addToTails(value);
    const reach = OUTLIER_SIGMAS * Math.max(this.sigma, leastSigma);
    const step = clamp(value - this.mean, reach);
    const share = 1 / ++this.count;
    this.mean += step * share;
    this.squares += step * step * (1 - share);
    if (Math.abs(step) < reach) this.fourths += step * step * step * step;
    this.sigma = Math.sqrt(this.squares * share);
  }

  private addToTails(value: number): void {
    this.high.add(value);
    this.low.add(-value);
  }

  private judge(value: number, sigma: number, leastSigma: number): boolean {
    const sigmas = (value - this.mean) / sigma;
    if (this.isExcited) {
      this.excursion += (clamp(sigmas, OUTLIER_SIGMAS) - this.excursion) / 8;
      return false;
    }
    const { strictness } = this;
    if (Math.abs(sigmas) < strictness.sigmas) return false;

    // A few points can look heavy-tailed by chance, so they are weighed against a warm-up's worth of Gaussian ones.
    const heaviness = Math.max(1, (this.fourths / sigma ** 4 / GAUSSIAN_KURTOSIS + WARM_UP) / (this.count + WARM_UP));
    if (Math.abs(sigmas) < Math.min(strictness.sigmas * heaviness ** 0.75, strictness.mostSigmas)) return false;
    const margin = Math.min(
      LEAST_MARGIN * heaviness ** 2,
      strictness.mostMargin,
      SHORT.margin * Math.max(1, this.count / SHORT.points) ** 0.25,
    );
    const usualExtreme = Math.max(0, sigmas > 0 ? this.high.usual - this.mean : this.low.usual + this.mean);
    if (Math.abs(value - this.mean) <= margin * (usualExtreme + leastSigma / 2)) return false;
    this.excursion = 2 * Math.sign(sigmas);
    return true;
  }
}

function clamp(value: number, reach: number): number {
  return Math.max(-reach, Math.min(reach, value));
}
