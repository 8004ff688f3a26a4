import { parse } from "node:path";
import { fieldKey, type NumberColumn, type Row, type Table, type TimeColumn } from "../../table/index.ts";
import { cellOf, findLayout, isMissing, type Layout } from "./layout.ts";
import type { ReadOptions } from "./options.ts";
import { Pace } from "./pace.ts";
import type { Skips } from "./skips.ts";

export type OnPoint = (series: string, time: number, value: number, line: number | undefined) => void;

/** The rows with the same `by` cells. */
interface Source {
  /** The names of its series, one for each value. */
  names: string[];
  pace: Pace;
}

/** Turns rows into points. */
export class RecordReader {
  readonly layout: Layout;
  /** The first time, as the input spells it. */
  start: string | undefined;
  private readonly file: string;
  private readonly series: string | undefined;
  private readonly times: TimeColumn;
  private readonly values: { name: string; key: string; numbers: NumberColumn }[];
  private readonly sources = new Map<string, Source>();

  constructor(table: Table, options: ReadOptions) {
    this.file = table.name.replace(/\.gz$/i, "");
    this.series = options.series;
    this.layout = findLayout(table, options);
    this.times = table.times((row) => this.timeTextOf(row));
    this.values = this.layout.values.map(({ name, key }) => ({
      name,
      key,
      numbers: table.numbers((row) => cellOf(row, key), "measures"),
    }));
  }

  read(row: Row, skips: Skips, onPoint: OnPoint): void {
    const { line } = row;
    const text = this.timeTextOf(row);
    const first = this.times.read(text);
    if (Number.isNaN(first)) return skips.add(isMissing(text) ? "no time" : "not a time", line, text);
    this.start ??= text;
    const values = this.values.map(({ key, numbers }) => {
      const cell = row.get(key);
      return typeof cell === "string" ? Number(numbers.read(cell.trim())) : cell;
    });
    // A row without a number opens no source, since only series are limited in number.
    const source = values.some(Number.isFinite) ? this.sourceOf(row) : undefined;
    const time = source?.pace.choose(first, this.times.again(text, first)) ?? first;
    this.values.forEach(({ name, key }, i) => {
      if (source && Number.isFinite(values[i])) return onPoint(source.names[i]!, time, values[i] as number, line);
      const cell = cellOf(row, key);
      if (isMissing(cell)) skips.add(`no value in "${name}"`, line);
      else skips.add(`not a number in "${name}"`, line, cell);
    });
  }

  private timeTextOf(row: Row): string {
    let text = "";
    for (const { key, joint } of this.layout.time) {
      const cell = cellOf(row, key);
      if (joint === "") text = cell;
      else text += joint + (joint === ":" ? cell.padStart(2, "0") : cell);
    }
    // An hour in a column of its own needs its minutes to be a time of day.
    return this.layout.time.length === 4 ? `${text}:00` : text;
  }

  private sourceOf(row: Row): Source {
    let labels = "";
    for (const { name, key } of this.layout.by) {
      const label = cellOf(row, key);
      // "sensor 7" is a name, and "7" is not.
      labels += /^\d+$/.test(label) ? ` ${name.replace(/[\s_-]?id$/i, "")} ${label}` : ` ${label}`;
    }
    let source = this.sources.get(labels);
    if (!source) {
      const names = this.values.map(({ name }) => {
        const parts = [this.series ?? "", labels, fieldKey(name) === "value" ? "" : name];
        return (parts.join(" ").replace(/\s+/g, " ").trim() || parse(this.file).name).normalize("NFC");
      });
      this.sources.set(labels, (source = { names, pace: new Pace() }));
    }
    return source;
  }
}
