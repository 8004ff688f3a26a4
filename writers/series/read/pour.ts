import { setImmediate } from "node:timers/promises";
import { toMasreadError } from "../../../errors.ts";
import { LIMITS, SERIES_LIMITS } from "../../../limits.ts";
import { type Input, inputError, nameOf, pastLimit, streamTable, sizeOf } from "../../table/index.ts";
import type { Row, Table } from "../../table/index.ts";
import type { ReadOptions } from "./options.ts";
import { type OnPoint, RecordReader } from "./records.ts";
import { Skips } from "./skips.ts";
import { type Sink, Track } from "./track.ts";

type OpenSink<Result> = (series: string, emit: (result: Result) => void) => Sink;

/** A stream whose first points step back this often is no live feed, and is sorted when it ends. */
const UNORDERED_SHARE = 0.25;
/** A live feed may have a late row now and then, but not this many in a row. */
const MOST_LATE = 20;
/** A log has a broken line now and then. More than both of these, and what is left is not the series. */
const MOST_BAD = { lines: 2, share: 0.02 };

/**
 * Pours each series of an input into a sink, in time order, and yields what the sinks emit.
 * A file is taken to be in order, and is read again and sorted if it proves not to be.
 * So its results come in one batch at the end, while a stream's come as they are made.
 */
export async function* pour<Result>(
  input: Input,
  options: ReadOptions,
  openSink: OpenSink<Result>,
): AsyncGenerator<Result[]> {
  try {
    const wasInOrder = yield* new Pass(input, options, openSink).run();
    if (!wasInOrder) yield* new Pass(input, options, openSink).run(true);
  } catch (error) {
    throw toMasreadError(error);
  }
}

class Pass<Result> {
  private readonly input: Input;
  private readonly file: string;
  private readonly options: ReadOptions;
  private readonly openSink: OpenSink<Result>;
  private readonly tracks = new Map<string, Track>();
  private readonly skips = new Skips();
  private readonly results: Result[] = [];
  private records: RecordReader | undefined;
  private live = false;
  private sort = false;
  private rows = 0;
  private kept = 0;
  private outOfOrder = false;
  private bad: { count: number; line: number; problem: string } | undefined;

  constructor(input: Input, options: ReadOptions, openSink: OpenSink<Result>) {
    this.input = input;
    this.file = nameOf(input);
    this.options = options;
    this.openSink = openSink;
  }

  /** Returns false if the input must be read again, and sorted. */
  async *run(sort = false): AsyncGenerator<Result[], boolean> {
    const { time = [], value = [], by = [], tz = "UTC", signal, onProgress, dateOrder, decimal } = this.options;
    const expect = [time, value, by].flat();
    const reading = { signal, onProgress, tz, dateOrder, decimal, expect, onBadLine: this.skipLine };
    this.sort = sort;
    this.live = (await sizeOf(this.input)) === undefined;
    for await (const _ of streamTable(this.input, reading, (table) => this.begin(table))) {
      if (this.live) {
        this.refuseBadLines();
        if (this.results.length > 0) yield this.results.splice(0);
      } else if (this.outOfOrder) return false;
    }
    this.refuseBadLines();
    for (const track of this.tracks.values()) {
      for (const _ of track.release()) await setImmediate(undefined, { signal });
      track.sink.end();
    }
    this.report();
    yield this.results;
    return true;
  }

  /** The sample's points are held back until they have shown their order. */
  private begin(table: Table): (row: Row) => void {
    const held: Parameters<OnPoint>[] = [];
    const hold: OnPoint = (...point) => void held.push(point);
    return (row) => {
      this.records ??= new RecordReader(table, this.options);
      this.records.read(row, this.skips, this.rows < table.sample.length ? hold : this.take);
      if (++this.rows !== table.sample.length) return;
      this.sort ||= isUnordered(held);
      for (const point of held.splice(0)) this.take(...point);
    };
  }

  private readonly skipLine = (line: number, problem: string): void => {
    this.skips.add("a line that cannot be read", line);
    (this.bad ??= { count: 0, line, problem }).count++;
  };

  private refuseBadLines(): void {
    const { bad, rows } = this;
    if (bad && (rows === 0 || bad.count > Math.max(MOST_BAD.lines, MOST_BAD.share * rows))) {
      throw inputError(this.file, bad.line, bad.problem);
    }
  }

  private readonly take: OnPoint = (series, time, value, line) => {
    const track = this.tracks.get(series) ?? this.addTrack(series, line);
    if (this.sort) {
      track.keep(time, value);
      if (++this.kept <= SERIES_LIMITS.unorderedPoints) return;
      const what = "points that are not in time order. Sort them, oldest first.";
      throw pastLimit(this.file, undefined, SERIES_LIMITS.unorderedPoints, what);
    }
    track.pass(time, value, line);
    if (!track.isOrdered) this.outOfOrder = true;
    if (this.live && track.late >= MOST_LATE) {
      const fix = "Save them to a file, which need not be, or tell their sources apart with --by.";
      throw inputError(this.file, line, `the rows of "${series}" are not in time order. ${fix}`);
    }
  };

  private addTrack(series: string, line: number | undefined): Track {
    if (this.tracks.size >= SERIES_LIMITS.series) {
      const by = this.records?.layout.by.map(({ name }) => `, by "${name}"`).join("");
      throw pastLimit(this.file, undefined, SERIES_LIMITS.series, `series${by}. Choose fewer with --by and --value.`);
    }
    if (Buffer.byteLength(series) > LIMITS.labelBytes) {
      throw pastLimit(this.file, line, LIMITS.labelBytes, "bytes in the name of a series. Choose another --by.");
    }
    const sink = this.openSink(series, (result) => this.results.push(result));
    const track = new Track(sink, this.skips);
    this.tracks.set(series, track);
    return track;
  }

  private report(): void {
    const { file, records } = this;
    const skipped = this.skips.all;
    const [first] = skipped;
    if (this.tracks.size === 0 && first) {
      const problem = `no row has both a time and a number (${first.reason}). Check --time and --value.`;
      throw inputError(file, first.line, problem);
    }
    const { time = [], by = [] } = records?.layout ?? {};
    this.options.onRead?.({
      file,
      time: time.map(({ name }) => name),
      by: by.map(({ name }) => name),
      rows: this.rows,
      start: records?.start,
      series: [...this.tracks].map(([name, { points, first }]) => ({ name, points, first })),
      skipped,
    });
  }
}

function isUnordered(points: Parameters<OnPoint>[]): boolean {
  const latest = new Map<string, number>();
  let back = 0;
  for (const [series, time] of points) {
    if (time < (latest.get(series) ?? time)) back++;
    latest.set(series, time);
  }
  return back > UNORDERED_SHARE * (points.length - latest.size);
}
