import { parse } from "node:path";
import { fieldKey, inputError, type Row } from "../../table/index.ts";
import { isMissing, textOf } from "./cell.ts";
import { type Field, findLayout, type Layout } from "./layout.ts";
import { NumberColumn } from "./numbers.ts";
import type { DecimalMark, ReadOptions } from "./options.ts";
import type { Skips } from "./skips.ts";
import { TimeColumn } from "./times.ts";

export type OnPoint = (series: string, time: number, value: number, line: number | undefined) => void;

/** Turns rows into points. What it learns of an input's dates and numbers lasts from one pass to the next. */
export class RecordReader {
  readonly layout: Layout;
  private readonly file: string;
  private readonly series: string | undefined;
  private readonly times: TimeColumn;
  private readonly values: (Field & { numbers: NumberColumn })[];
  /** The names of the series, one for each value, by the row's `by` cells. */
  private readonly names = new Map<string, string[]>();

  constructor(sample: readonly Row[], file: string, options: ReadOptions) {
    this.file = file;
    this.series = options.series;
    this.times = new TimeColumn(options.tz ?? "UTC", options.dateOrder);
    this.layout = findLayout(sample, file, options);
    const marks = new Set<DecimalMark>();
    this.values = this.layout.values.map(({ name, key }) => ({
      name,
      key,
      numbers: new NumberColumn(options.decimal, marks),
    }));
  }

  read(row: Row, skips: Skips, onPoint: OnPoint): void {
    const { line } = row;
    const text = this.timeTextOf(row);
    const time = this.times.read(text, line);
    if (Number.isNaN(time)) return skips.add(isMissing(text) ? "no time" : "not a time", line, text);
    let names: string[] | undefined;
    this.values.forEach(({ name, key, numbers }, i) => {
      const cell = row.get(key);
      const value = numbers.read(cell, line);
      if (!Number.isNaN(value)) onPoint((names ??= this.namesOf(row))[i] ?? name, time, value, line);
      else if (isMissing(textOf(cell))) skips.add(`no value in "${name}"`, line);
      else skips.add(`not a number in "${name}"`, line, textOf(cell));
    });
  }

  /** Whether another pass would read earlier rows differently. */
  get hasLearned(): boolean {
    return this.times.hasLearned || this.values.some(({ numbers }) => numbers.hasLearned);
  }

  /** Throws if a row so far has two readings. */
  refuseDoubt(): void {
    const doubt = this.times.doubt ?? this.values.map(({ numbers }) => numbers.doubt).find(Boolean);
    if (doubt) throw inputError(this.file, doubt.line, doubt.problem);
  }

  rewind(): void {
    this.times.rewind();
    for (const { numbers } of this.values) numbers.rewind();
  }

  private timeTextOf(row: Row): string {
    let text = "";
    for (const { key, joint } of this.layout.time) {
      const cell = textOf(row.get(key));
      if (joint === "") text = cell;
      else text += joint + (joint === ":" ? cell.padStart(2, "0") : cell);
    }
    // An hour in a column of its own needs its minutes to be a time of day.
    return this.layout.time.length === 4 ? `${text}:00` : text;
  }

  private namesOf(row: Row): string[] {
    let source = "";
    for (const { name, key } of this.layout.by) {
      const label = textOf(row.get(key));
      // "sensor 7" is a name, and "7" is not.
      source += /^\d+$/.test(label) ? ` ${name.replace(/[\s_-]?id$/i, "")} ${label}` : ` ${label}`;
    }
    let names = this.names.get(source);
    if (!names) {
      names = this.values.map(({ name }) => {
        const parts = [this.series ?? "", source, fieldKey(name) === "value" ? "" : name];
        return (parts.join(" ").replace(/\s+/g, " ").trim() || parse(this.file).name).normalize("NFC");
      });
      this.names.set(source, names);
    }
    return names;
  }
}
