import { parse } from "node:path";
import { fieldKey, type NumberColumn, type Row, type Table, type TimeColumn } from "../../table/index.ts";
import { cellOf, findLayout, isMissing, type Layout } from "./layout.ts";
import type { ReadOptions } from "./options.ts";
import type { Skips } from "./skips.ts";

export type OnPoint = (series: string, time: number, value: number, line: number | undefined) => void;

/** Turns rows into points. */
export class RecordReader {
  readonly layout: Layout;
  /** The first time, as the input spells it. */
  start: string | undefined;
  private readonly file: string;
  private readonly series: string | undefined;
  private readonly times: TimeColumn;
  private readonly values: { name: string; key: string; numbers: NumberColumn }[];
  /** The names of the series, one for each value, by the row's `by` cells. */
  private readonly names = new Map<string, string[]>();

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
    const time = this.times.read(text);
    if (Number.isNaN(time)) return skips.add(isMissing(text) ? "no time" : "not a time", line, text);
    this.start ??= text;
    const values = this.values.map(({ key, numbers }) => {
      const cell = row.get(key);
      return typeof cell === "string" ? Number(numbers.read(cell.trim())) : cell;
    });
    let names: string[] | undefined;
    this.values.forEach(({ name, key }, i) => {
      if (Number.isFinite(values[i]))
        return onPoint((names ??= this.namesOf(row))[i]!, time, values[i] as number, line);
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

  private namesOf(row: Row): string[] {
    let source = "";
    for (const { name, key } of this.layout.by) {
      const label = cellOf(row, key);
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
