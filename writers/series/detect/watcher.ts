import { type Anomaly, isBrief, type Point, type Report } from "./anomaly.ts";
import { TURNS } from "./cycle.ts";
import { Cycles } from "./cycles.ts";
import { Episode, LOOK_BACK } from "./episode.ts";
import { FirstDay } from "./first-day.ts";
import { FlatWatch } from "./flat.ts";
import type { Pass } from "./gauge.ts";
import { LevelWatch } from "./levels.ts";
import { stepOf } from "./period.ts";
import { Resolution } from "./robust.ts";
import type { Alarm } from "./scales.ts";
import { SMOOTHED } from "./smoother.ts";

/** A return to the old level within this many points is the end of an event, and not one more. */
const RECOVERY = 1000;
/** A point is no news if the last turn of a cycle came this close to it, as a share of its departure. */
const REPEAT = 0.25;
/** A pattern that repeats to within this share of its size repeats exactly, whatever floating point leaves over. */
const EXACT = 1e-6;

/** Turns the alarms of all the watches into one anomaly for each event. */
export class Watcher {
  private readonly resolution = new Resolution();
  private readonly flats = new FlatWatch();
  private readonly levels: LevelWatch;
  private readonly cycles: Cycles;
  private readonly firstDay: FirstDay;
  private recent: Point[] = [];
  private count = 0;
  private now: number;
  private episode: Episode | undefined;
  private flat: Anomaly | undefined;
  private last: { anomaly: Anomaly; count: number; awayFrom: number | undefined } | undefined;

  /** Learns from the first points, and then judges them. */
  constructor(first: readonly Point[], report: Report) {
    const step = stepOf(first);
    this.now = first.at(-1)?.time ?? 0;
    this.levels = new LevelWatch(step);
    this.cycles = new Cycles(step);
    this.firstDay = new FirstDay(first[0]?.time ?? 0, step, report);
    for (const point of first) this.resolution.add(point.value);
    for (const point of first) this.levels.check("learn", point, this.resolution.leastSigma);
    this.levels.rewind(this.resolution.leastSigma);
    for (const point of first) this.follow(point, "judge");
  }

  push(point: Point): void {
    this.now = point.time;
    this.resolution.add(point.value);
    this.follow(point, "take");
  }

  end(): void {
    const open = this.flat ?? this.episode?.describe(true);
    if (open) this.close(open);
    this.firstDay.end(this.now);
  }

  private follow(point: Point, pass: Pass): void {
    this.firstDay.see(point);
    const isFlat = this.flats.check(point);
    if (this.flat?.value === point.value) {
      // Nothing is learned from a stuck sensor.
      this.flat.end = point.time;
      return;
    }
    if (this.flat) this.close({ ...this.flat, open: false });
    this.count++;
    if (this.recent.push(point) === 2 * LOOK_BACK) this.recent = this.recent.slice(LOOK_BACK);

    const { leastSigma } = this.resolution;
    let levelAlarm = this.levels.check(pass, point, leastSigma);
    let patternAlarm: Alarm | undefined;
    for (const watch of this.cycles.watches) {
      const alarm = watch.check("take", point, Math.max(leastSigma, EXACT * this.levels.spread));
      // A value can be unlike yesterday's without there being a pattern to break.
      if (watch.isPatternOf(this.levels.spread)) patternAlarm ??= alarm;
      else levelAlarm ??= alarm;
    }
    this.cycles.search(point, leastSigma);

    const alarm = levelAlarm ?? patternAlarm;
    if (this.episode) this.episode.add(point, levelAlarm !== undefined);
    else if (alarm) this.open(point, alarm, levelAlarm === undefined);
    if (isFlat) this.openFlat(point);
    if (this.episode?.isOver) this.close(this.episode.describe(false));
  }

  private open(point: Point, alarm: Alarm, onlyPattern: boolean): void {
    const { last, levels } = this;
    // A series that starts at one level and soon leaves it has its event where it leaves.
    if (this.count === 1) return;
    // The slow views still hold the last event.
    if (alarm === "gradual" && last && this.count - last.count <= SMOOTHED) return;
    const since = last?.anomaly.end ?? -Infinity;
    const pattern = this.cycles.pattern(levels.spread);
    const episode = new Episode({
      points: this.recent.slice(-LOOK_BACK).filter((other) => other.time > since || other === point),
      alarm,
      mean: last?.awayFrom === undefined ? levels.mean : last.anomaly.value,
      noise: Math.max(Math.min(levels.noise, pattern?.noise ?? Infinity), this.resolution.leastSigma),
      cycle: pattern && (onlyPattern || pattern.noise < 1.5 * levels.noise) ? pattern.cycle : undefined,
      onlyPattern,
      now: this.now,
    });
    const { value, usual } = episode.describe(true);
    const tolerance = Math.max(REPEAT * Math.abs(value - usual), 2 * (pattern?.noise ?? 0));
    const isRepeat = this.cycles.watches.some(({ cycle }) => cycle.distance(point) <= tolerance);
    // One point says nothing against a whole stretch that departs from turns which no event has disturbed.
    const isUndisturbed = point.time - since > TURNS * (pattern?.cycle.period ?? 0);
    if (!isRepeat || (onlyPattern && alarm === "gradual" && isUndisturbed)) this.episode = episode;
  }

  private openFlat({ time, value }: Point): void {
    if (this.cycles.watches.some(({ cycle }) => cycle.before(time, 1) === value)) return;
    const began = this.flats.first.time;
    const earlier = this.episode?.describe(true);
    // A stuck value that was already reported as a new level is the same event.
    if (!earlier && this.last && this.last.anomaly.end >= began) return;
    const { start = began, detectedAt = this.now, usual = this.levels.mean } = earlier ?? {};
    this.episode = undefined;
    this.flat = {
      kind: "flat line",
      start,
      end: time,
      time: Math.max(start, began),
      detectedAt,
      value,
      usual,
      open: true,
    };
    this.firstDay.announce({ ...this.flat });
  }

  private close(anomaly: Anomaly): void {
    const recovery = this.isRecovery(anomaly);
    if (!recovery) this.firstDay.pass(anomaly);
    this.last = { anomaly, count: this.count, awayFrom: recovery || isBrief(anomaly) ? undefined : anomaly.usual };
    this.episode = undefined;
    this.flat = undefined;
  }

  private isRecovery({ kind, value }: Anomaly): boolean {
    const { last } = this;
    if (last?.awayFrom === undefined || this.count - last.count > RECOVERY || kind === "flat line") return false;
    return Math.abs(value - last.awayFrom) < Math.abs(last.anomaly.value - last.awayFrom) / 2;
  }
}
