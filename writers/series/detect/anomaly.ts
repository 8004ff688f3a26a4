/** Times are in milliseconds since 1970. */
export interface Point {
  time: number;
  value: number;
}

export type AnomalyKind = "spike" | "drop" | "rise in level" | "fall in level" | "flat line" | "broken pattern";

/** One event in one series. */
export interface Anomaly {
  kind: AnomalyKind;
  /** Fixed when the event is first seen, so it identifies the event however the series goes on. */
  start: number;
  /** The last unusual point. For a change that lasts, the point at which it was accepted as the new normal. */
  end: number;
  /** When the peak was. For a change in level or a flat line, when it began. */
  time: number;
  /** The time of the newest point that the detector had seen when it knew of the event. */
  detectedAt: number;
  /** The peak, the new level, or the value of the flat line. Always a value that the series holds. */
  value: number;
  /** What was expected instead. */
  usual: number;
  /** The series ended before the event was settled. More points may change it, or show it to be normal. */
  open: boolean;
}

export function isBrief({ kind }: Anomaly): boolean {
  return kind === "spike" || kind === "drop";
}

/** Takes the points of one series in time order, and reports each event as it closes. */
export interface Detector {
  push(point: Point): void;
  /** Reports what is still open. */
  end(): void;
}

export type Report = (anomaly: Anomaly) => void;

/** Points that are gathered before any is judged. Fewer give too rough a measure of the noise. */
export const WARM_UP = 60;

/** A series that ends with fewer points than this is not judged. */
export const FEWEST_POINTS = 12;

/** An event is over after this many usual points in a row. */
export const CALM = 12;
