import { type Anomaly, CALM, type Detector, FEWEST_POINTS, type Point, type Report, WARM_UP } from "./anomaly.ts";
import { Resolution, type Spread, spreadOf } from "./robust.ts";

/** Gaussian noise goes this far once in a hundred million points. */
const SIGMAS = 5.75;
/** Points this far out keep an event going, so that one which hovers around the limit is not cut into several. */
const HOLD_SIGMAS = 3;
const WINDOW = 1000;

/** The fixed rule: a point is an outlier if it is far from the median of the points before it. */
export class OutlierDetector implements Detector {
  private readonly report: Report;
  private readonly resolution = new Resolution();
  private window: Point[] = [];
  private spread: Spread | undefined;
  private untilMeasured = WARM_UP;
  private event: Anomaly | undefined;
  private calm = 0;

  constructor(report: Report) {
    this.report = report;
  }

  push(point: Point): void {
    this.resolution.add(point.value);
    this.window.push(point);
    if (this.spread) this.judge(point, this.spread, point.time, false);
    if (--this.untilMeasured === 0) this.measure(point.time, false);
  }

  end(): void {
    const last = this.window.at(-1);
    if (!this.spread && last && this.window.length >= FEWEST_POINTS) this.measure(last.time, true);
    if (this.event) this.report({ ...this.event, open: true });
  }

  private measure(now: number, tooFew: boolean): void {
    this.window = this.window.slice(-WINDOW);
    const values = this.window.map((point) => point.value);
    const spread = spreadOf(values, this.resolution.leastSigma);
    if (!this.spread) for (const point of this.window) this.judge(point, spread, now, tooFew);
    this.spread = spread;
    this.untilMeasured = this.window.length >> 3;
  }

  private judge({ time, value }: Point, { centre, sigma }: Spread, now: number, open: boolean): void {
    const sigmas = Math.abs(value - centre) / Math.max(sigma, this.resolution.leastSigma);
    if (sigmas > SIGMAS) {
      this.event ??= {
        kind: "spike",
        start: time,
        end: time,
        time,
        detectedAt: now,
        value: centre,
        usual: centre,
        open,
      };
      const { usual } = this.event;
      this.event.end = time;
      if (Math.abs(value - usual) > Math.abs(this.event.value - usual)) {
        Object.assign(this.event, { kind: value > usual ? "spike" : "drop", time, value });
      }
    }
    this.calm = sigmas > HOLD_SIGMAS ? 0 : this.calm + 1;
    if (this.event && this.calm >= CALM) {
      this.report(this.event);
      this.event = undefined;
    }
  }
}
