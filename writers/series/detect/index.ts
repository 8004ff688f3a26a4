import { MasreadError } from "../../../errors.ts";
import type { Anomaly, Detector, Point, Report } from "./anomaly.ts";
import { OutlierDetector } from "./outlier.ts";
import { StreamingDetector } from "./streaming.ts";

export type { Anomaly, Detector, Point } from "./anomaly.ts";

export const DETECTORS = ["streaming", "outlier"] as const;
export type DetectorName = (typeof DETECTORS)[number];

/** A flat line may go on for ever, so it is reported as open once it is known, and again with the same `start`. */
export function createDetector(name: DetectorName, report: Report): Detector {
  return name === "outlier" ? new OutlierDetector(report) : new StreamingDetector(report);
}

/** The events of one series, by their start. The points must be in time order. */
export function detect(points: Iterable<Point>, name: DetectorName = "streaming"): Anomaly[] {
  const byStart = new Map<number, Anomaly>();
  const detector = createDetector(name, (anomaly) => byStart.set(anomaly.start, anomaly));
  let latest = -Infinity;
  for (const point of points) {
    if (!Number.isFinite(point.time) || !Number.isFinite(point.value) || point.time < latest) {
      throw new MasreadError("INVALID_INPUT", `The point at time ${point.time} is not finite, or is out of order.`);
    }
    latest = point.time;
    detector.push(point);
  }
  detector.end();
  return [...byStart.values()].sort((a, b) => a.start - b.start);
}
