import { type Anomaly, CALM, isBrief, type Point, type Report } from "./anomaly.ts";
import { DAY } from "./cycle.ts";
import { median } from "./robust.ts";

/** At a finer step a day is too many points to keep a finding waiting for. */
const FINEST_STEP = 30_000;

interface Held {
  anomaly: Anomaly;
  /** The values on the next day, just before the event's time and in it. */
  before: number[];
  during: number[];
}

/**
 * The first morning of a daily pattern looks just like a rise in level. So a lasting change on a series' first day
 * waits for the same time on the second, and is dropped if it comes again. Everything else passes at once.
 */
export class FirstDay {
  private readonly until: number;
  private readonly report: Report;
  private held: Held[] = [];

  constructor(start: number, step: number, report: Report) {
    this.until = step >= FINEST_STEP && step <= DAY / 24 ? start + DAY : -Infinity;
    this.report = report;
  }

  pass(anomaly: Anomaly): void {
    if (this.mustWait(anomaly)) this.held.push({ anomaly, before: [], during: [] });
    else this.report(anomaly);
  }

  /** Tells of an event that may never close. */
  announce(anomaly: Anomaly): void {
    if (!this.mustWait(anomaly)) this.report(anomaly);
  }

  see({ time, value }: Point): void {
    if (this.held.length === 0) return;
    this.held = this.held.filter((held) => {
      const { start, end } = held.anomaly;
      if (time < start + DAY) held.before = [...held.before.slice(1 - CALM), value];
      else if (time <= end + DAY) held.during.push(value);
      else if (!cameAgain(held)) this.report({ ...held.anomaly, detectedAt: Math.max(time, held.anomaly.detectedAt) });
      return time <= end + DAY;
    });
  }

  end(now: number): void {
    for (const { anomaly } of this.held) this.report({ ...anomaly, detectedAt: now, open: true });
  }

  private mustWait(anomaly: Anomaly): boolean {
    const { start, end, detectedAt } = anomaly;
    // A spike waits only where that costs nothing: the warm-up already holds the next day.
    return start < this.until && end < start + DAY && (!isBrief(anomaly) || end + DAY < detectedAt);
  }
}

function cameAgain({ anomaly: { kind, value, usual }, before, during }: Held): boolean {
  if (kind === "flat line") return median(during) === value;
  return (median(during) - median(before)) / (value - usual) > 0.5;
}
