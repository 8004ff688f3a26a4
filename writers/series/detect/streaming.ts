import { type Detector, FEWEST_POINTS, type Point, type Report, WARM_UP } from "./anomaly.ts";
import { Watcher } from "./watcher.ts";

/** The default detector. It judges each point by the points before it, once it has the first `WARM_UP`. */
export class StreamingDetector implements Detector {
  private readonly report: Report;
  private readonly first: Point[] = [];
  private watcher: Watcher | undefined;

  constructor(report: Report) {
    this.report = report;
  }

  push(point: Point): void {
    if (this.watcher) this.watcher.push(point);
    else if (this.first.push(point) === WARM_UP) this.watcher = new Watcher(this.first, this.report);
  }

  end(): void {
    if (!this.watcher && this.first.length >= FEWEST_POINTS) {
      this.watcher = new Watcher(this.first, (anomaly) => this.report({ ...anomaly, open: true }));
    }
    this.watcher?.end();
  }
}
