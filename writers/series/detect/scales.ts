import { Gauge, type Pass, type Strictness } from "./gauge.ts";
import { Smoother } from "./smoother.ts";

/** Whether a few points were enough for an alarm, or it took a stretch of them. */
export type Alarm = "sudden" | "gradual";

/** Above what Gaussian noise does in a million points, and below 8 sigmas as 60 points measure them. */
export const ONE_POINT: Strictness = { sigmas: 5.5, mostSigmas: 9, mostMargin: 6, unlearned: 1 };
const BRIEF: Strictness = { sigmas: 5, mostSigmas: 5, mostMargin: 2, unlearned: 1 };
const SLOW: Strictness = { sigmas: 4, mostSigmas: 4, mostMargin: 1.5, unlearned: 1 };
/** The slow view's least sigma, as a share of the noise. Noise alone gives it about 0.28. */
const SLOW_NOISE = 0.42;

/**
 * Watches one measure at three scales: each point, a few points, and a stretch of them. Independent noise hardly
 * reaches the smoothed views, however heavy its tail, so they can be quicker to raise an alarm.
 */
export class Scales {
  readonly point = new Gauge(ONE_POINT);
  smoother = new Smoother();
  private readonly brief = new Gauge(BRIEF);
  private readonly slow = new Gauge(SLOW);

  check(pass: Pass, value: number, noise: number, leastSigma: number): Alarm | undefined {
    const isKnown = this.brief.isExcited || this.slow.isExcited;
    this.smoother.add(value);
    const point = this.point.check(pass, value, leastSigma);
    if (pass === "judge") return point ? "sudden" : undefined;
    const floor = noise === Infinity ? 0 : noise;
    const brief = this.brief.check(pass, this.smoother.brief, Math.max(leastSigma, floor));
    const slow = this.slow.check(pass, this.smoother.slow, Math.max(leastSigma / 4, SLOW_NOISE * floor));
    if (isKnown) return undefined;
    return point || brief ? "sudden" : slow ? "gradual" : undefined;
  }

  rewind(leastSigma: number): void {
    for (const gauge of [this.point, this.brief, this.slow]) gauge.settle(leastSigma);
    this.smoother = new Smoother();
  }
}
