import { setImmediate } from "node:timers/promises";
import { MasreadError, toMasreadError } from "../../../errors.ts";
import { inputError, type OnBadLine, type Row } from "../../table/index.ts";
import { SERIES_LIMITS } from "../../../limits.ts";
import type { ReadOptions } from "./options.ts";
import { type OnPoint, RecordReader } from "./records.ts";
import { Skips } from "./skips.ts";
import { SAMPLE_ROWS, type SeriesInput, type Source, sourceOf } from "./source.ts";
import { type Sink, Track } from "./track.ts";

export type OpenSink<Result> = (series: string, emit: (result: Result) => void) => Sink;

/** What one pass over an input leaves to the next. */
interface Plan {
  records?: RecordReader;
  sort: boolean;
}

/** A stream whose first points step back this often is no live feed, and is sorted when it ends. */
const UNORDERED_SHARE = 0.25;
/** A live feed may have a late row now and then, but not this many in a row. */
const MOST_LATE = 20;
/** A log has a broken line now and then. More than both of these, and what is left is not the series. */
const MOST_BAD = { lines: 2, share: 0.02 };

/**
 * Pours each series of an input into a sink, in time order, and yields what the sinks emit.
 * A file is taken to be in order and in one notation, and is read again from the start if it proves not to be.
 * So its results come in one batch at the end, while a stream's come as they are made.
 */
export async function* pour<Result>(
  input: SeriesInput,
  options: ReadOptions,
  openSink: OpenSink<Result>,
): AsyncGenerator<Result[]> {
  try {
    const source = await sourceOf(input, options);
    const plan: Plan = { sort: false };
    while (!(yield* new Pass(source, plan, options, openSink).run())) plan.records?.rewind();
  } catch (error) {
    throw toMasreadError(options.signal?.aborted ? new DOMException("Aborted", "AbortError") : error);
  }
}

class Pass<Result> {
  private readonly source: Source;
  private readonly plan: Plan;
  private readonly options: ReadOptions;
  private readonly openSink: OpenSink<Result>;
  private readonly tracks = new Map<string, Track>();
  private readonly skips = new Skips();
  private readonly results: Result[] = [];
  private rows = 0;
  private kept = 0;
  private outOfOrder = false;
  private bad: { count: number; line: number; problem: string } | undefined;

  constructor(source: Source, plan: Plan, options: ReadOptions, openSink: OpenSink<Result>) {
    this.source = source;
    this.plan = plan;
    this.options = options;
    this.openSink = openSink;
  }

  /** Returns false if the input must be read again. */
  async *run(): AsyncGenerator<Result[], boolean> {
    const { source, plan } = this;
    for await (const rows of source.open(this.skipLine)) {
      const records = (plan.records ??= this.prepare(rows));
      for (const row of rows) records.read(row, this.skips, this.take);
      this.rows += rows.length;
      if (source.live) {
        this.refuseDoubt();
        if (this.results.length > 0) yield this.results.splice(0);
      } else if (records.hasLearned) return false;
      else if (this.outOfOrder) {
        plan.sort = true;
        return false;
      }
    }
    this.refuseDoubt();
    for (const track of this.tracks.values()) {
      for (const _ of track.release()) await setImmediate(undefined, { signal: this.options.signal });
      track.sink.end();
    }
    this.report();
    yield this.results;
    return true;
  }

  /** Reads the first rows twice, since a stream cannot be read again: to learn their notation, then their order. */
  private prepare(rows: Row[]): RecordReader {
    const records = new RecordReader(rows.slice(0, SAMPLE_ROWS), this.source.name, this.options);
    for (const row of rows) records.read(row, new Skips(), () => {});
    records.rewind();
    const latest = new Map<string, number>();
    let points = 0;
    let back = 0;
    for (const row of rows.slice(0, SAMPLE_ROWS)) {
      records.read(row, new Skips(), (series, time) => {
        if (latest.has(series)) points++;
        if (time < (latest.get(series) ?? time)) back++;
        latest.set(series, time);
      });
    }
    this.plan.sort = back > UNORDERED_SHARE * points;
    return records;
  }

  private readonly skipLine: OnBadLine = (line, problem) => {
    this.skips.add("a line that cannot be read", line);
    (this.bad ??= { count: 0, line, problem }).count++;
  };

  private refuseDoubt(): void {
    const { bad, rows } = this;
    if (bad && (rows === 0 || bad.count > Math.max(MOST_BAD.lines, MOST_BAD.share * rows))) {
      throw inputError(this.source.name, bad.line, bad.problem);
    }
    this.plan.records?.refuseDoubt();
  }

  private readonly take: OnPoint = (series, time, value, line) => {
    const { name, live } = this.source;
    const track = this.tracks.get(series) ?? this.addTrack(series);
    if (this.plan.sort) {
      track.keep(time, value);
      if (++this.kept <= SERIES_LIMITS.unorderedPoints) return;
      const limit = SERIES_LIMITS.unorderedPoints.toLocaleString("en");
      throw new MasreadError(
        "LIMIT_EXCEEDED",
        `${name}: over ${limit} points that are not in time order. Sort them, oldest first.`,
      );
    }
    track.pass(time, value, line);
    if (!track.isOrdered) this.outOfOrder = true;
    if (live && track.late >= MOST_LATE) {
      const fix = "Save them to a file, which need not be, or tell their sources apart with --by.";
      throw inputError(name, line, `the rows of "${series}" are not in time order. ${fix}`);
    }
  };

  private addTrack(series: string): Track {
    if (this.tracks.size >= SERIES_LIMITS.series) {
      const by = this.plan.records?.layout.by.map(({ name }) => `, by "${name}"`).join("");
      const problem = `over ${SERIES_LIMITS.series.toLocaleString("en")} series${by}`;
      throw new MasreadError("LIMIT_EXCEEDED", `${this.source.name}: ${problem}. Choose fewer with --by and --value.`);
    }
    const sink = this.openSink(series, (result) => this.results.push(result));
    const track = new Track(sink, this.skips);
    this.tracks.set(series, track);
    return track;
  }

  private report(): void {
    const file = this.source.name;
    const skipped = this.skips.all;
    const [first] = skipped;
    if (this.tracks.size === 0 && first) {
      throw inputError(
        file,
        first.line,
        `no row has both a time and a number (${first.reason}). Check --time and --value.`,
      );
    }
    const { time = [], by = [] } = this.plan.records?.layout ?? {};
    this.options.onRead?.({
      file,
      time: time.map(({ name }) => name),
      by: by.map(({ name }) => name),
      rows: this.rows,
      series: [...this.tracks].map(([name, { points, first }]) => ({ name, points, first })),
      skipped,
    });
  }
}
