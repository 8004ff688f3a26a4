import type { Alarm } from "./scales.ts";
import { type Anomaly, type AnomalyKind, CALM, type Point } from "./anomaly.ts";
import type { Cycle } from "./cycle.ts";
import { median } from "./robust.ts";

/** How many points before an alarm its event may have begun. */
const LEAD_UP = { sudden: 4, gradual: 16 };
/** The points before that, which say what was usual. */
const BASE = 32;
export const LOOK_BACK = LEAD_UP.gradual + BASE;
/** A change that holds for this many points is the new normal. */
const SETTLED = 48;
/** An excursion of this many points is a change in level, also if it ends. */
const PLATEAU = 12;

export interface Circumstances {
  /** The last `LOOK_BACK` points, or those since the last event. The alarm is at the last of them. */
  points: readonly Point[];
  alarm: Alarm;
  /** The usual value, where the points are too few to tell. */
  mean: number;
  noise: number;
  /** The pattern that the series follows. */
  cycle: Cycle | undefined;
  /** Nothing but the pattern makes these values unusual. */
  onlyPattern: boolean;
  now: number;
}

interface Departure extends Point {
  usual: number;
  by: number;
}

/** The points from an alarm until the series is calm again or has settled, and what they amount to. */
export class Episode {
  private readonly usualAt: (point: Point) => number;
  private readonly noise: number;
  private readonly now: number;
  private readonly points: Departure[];
  private readonly first: Departure;
  private onlyPattern: boolean;
  private peak: Departure;
  /** How many of the points reach up to the last unusual one. */
  private length: number;
  /** Once a spike is past, the baseline follows the series again, which a curve would otherwise leave behind. */
  private correction = 0;

  constructor(circumstances: Circumstances) {
    this.usualAt = baselineOf(circumstances);
    this.noise = circumstances.noise;
    this.now = circumstances.now;
    this.onlyPattern = circumstances.onlyPattern;
    this.points = strongestEnding(
      circumstances.points.slice(-LEAD_UP[circumstances.alarm]).map((point) => this.departure(point)),
    );
    this.peak = this.points.reduce((a, b) => (Math.abs(b.by) > Math.abs(a.by) ? b : a));
    this.first = this.points[0] ?? this.peak;
    this.length = this.points.length;
  }

  get isOver(): boolean {
    return this.points.length - this.length >= CALM || this.points.length >= SETTLED;
  }

  add(point: Point, levelAlarm: boolean): void {
    const departure = this.departure(point);
    this.points.push(departure);
    if (levelAlarm) this.onlyPattern = false;
    if (Math.abs(departure.by) > Math.abs(this.peak.by)) this.peak = departure;
    const height = Math.abs(this.peak.by);
    if (Math.abs(departure.by) > Math.max(height / 3, Math.min(height / 2, 4 * this.noise))) {
      this.length = this.points.length;
    } else if (this.length <= LEAD_UP.sudden && height > 5 * this.noise) {
      this.correction += departure.by / 3;
    }
  }

  describe(open: boolean): Anomaly {
    const body = this.points.slice(0, this.length);
    const shift = median(body.map((point) => point.by));
    const holds = body.length >= PLATEAU && Math.abs(shift) > Math.abs(this.peak.by) / 4;
    const isLevel = holds && !this.onlyPattern;
    const shown = (isLevel && body.find((point) => point.by === shift)) || this.peak;
    let kind: AnomalyKind = shown.by > 0 ? "spike" : "drop";
    if (isLevel) kind = shift > 0 ? "rise in level" : "fall in level";
    else if (this.onlyPattern && body.length > 2) kind = "broken pattern";
    const start = this.first.time;
    const end = body.at(-1)?.time ?? start;
    const time = isLevel ? start : shown.time;
    return { kind, start, end, time, detectedAt: this.now, value: shown.value, usual: shown.usual, open };
  }

  private departure(point: Point): Departure {
    const usual = this.usualAt(point) + this.correction;
    return { time: point.time, value: point.value, usual, by: point.value - usual };
  }
}

/** The last points, as many as make the clearest departure together. */
function strongestEnding(points: Departure[]): Departure[] {
  let sum = 0;
  const strengths = points.toReversed().map(({ by }, i) => Math.abs((sum += by)) / Math.sqrt(i + 1));
  return points.slice(-1 - strengths.indexOf(Math.max(...strengths)));
}

/** What the series would have done: its pattern, else its trend, else its level. */
function baselineOf({ points, alarm, mean, noise, cycle }: Circumstances): (point: Point) => number {
  const base = points.slice(0, -LEAD_UP[alarm]).slice(-BASE);
  if (base.length < CALM / 2) return () => mean;
  const level = median(base.map((point) => point.value));
  if (cycle) {
    const offsets = base.map(({ time, value }) => value - cycle.expected(time, value)).filter(Number.isFinite);
    const offset = offsets.length > 0 ? median(offsets) : 0;
    return ({ time, value }) => {
      const expected = cycle.expected(time, value - offset);
      return Number.isNaN(expected) ? level : expected + offset;
    };
  }
  const early = middleOf(base.slice(0, base.length >> 1));
  const late = middleOf(base.slice(base.length >> 1));
  if (Math.abs(late.value - early.value) <= 1.5 * noise || late.time === early.time) return () => level;
  const slope = (late.value - early.value) / (late.time - early.time);
  return ({ time }) => late.value + slope * (time - late.time);
}

function middleOf(points: readonly Point[]): Point {
  return { time: median(points.map((point) => point.time)), value: median(points.map((point) => point.value)) };
}
