import type { MasreadError } from "../../errors.ts";
import {
  fieldKey,
  isBareClock,
  type NumberColumn,
  type Row,
  type Table,
  textOf,
  type TimeColumn,
} from "../table/index.ts";

/** The keys that a time goes by, the likeliest first. */
const TIME_KEYS = "time timestamp @timestamp datetime ts date createdat created at when day".split(" ");
const DATE_KEYS = ["date", "day"];

/** The key of the field that holds a record's time: one with a usual name, or else the only one named like a time. */
function timeKeyAmong(fields: readonly string[]): string {
  const keys = fields.map(fieldKey);
  const alike = keys.filter((key) => /time|(?<!up|vali|candi)date/.test(key));
  return TIME_KEYS.find((key) => keys.includes(key)) ?? (alike.length === 1 ? alike[0]! : "time");
}

/** Reads the fields of one input by their keys. `time` stands for a row's time, whatever its name. */
export class Fields {
  private readonly table: Table;
  private readonly timeKey: string;
  private readonly mayHaveDate: boolean;
  private readonly times: Record<string, TimeColumn> = Object.create(null);
  private readonly numbers: Record<string, NumberColumn> = Object.create(null);

  constructor(table: Table) {
    this.table = table;
    this.timeKey = timeKeyAmong(table.fields);
    this.mayHaveDate = table.isJson || table.fields.some((field) => DATE_KEYS.includes(fieldKey(field)));
  }

  has(row: Row, key: string): boolean {
    return row.get(this.keyIn(row, key)) !== undefined;
  }

  /** As `textOf`, trimmed. A clock time is joined with its row's date, where those are two fields. */
  text(row: Row, key: string): string | undefined {
    const text = textOf(row, this.keyIn(row, key))?.trim();
    if (key !== "time" || !this.mayHaveDate || !text || !isBareClock(text)) return text;
    const date = row.get("date") ?? row.get("day");
    return typeof date === "string" ? `${date} ${text}` : text;
  }

  time(key: string, text: string): number {
    return (this.times[key] ??= this.table.times((row) => this.text(row, key) ?? "")).read(text);
  }

  number(key: string, text: string): string | undefined {
    return (this.numbers[key] ??= this.table.numbers((row) => this.text(row, key) ?? "", "numbers")).read(text);
  }

  mayBeCut(row: Row, keys: string[]): boolean {
    const used = keys.includes("time") ? [...keys, ...DATE_KEYS] : keys;
    return used.some((key) => row.mayBeCut?.(this.keyIn(row, key)));
  }

  lacks(key: string): MasreadError {
    const way = key === "time" ? "Name the one that holds the time with --time." : "Use one of those.";
    const otherLog = this.table.sheet ? " If this is a log with no header, describe its lines with --pattern." : "";
    return this.table.lacks(`no field is named "${key}".`, way + otherLog);
  }

  private keyIn(row: Row, key: string): string {
    if (key !== "time") return key;
    if (!this.table.isJson) return this.timeKey;
    return TIME_KEYS.find((known) => row.get(known) !== undefined) ?? timeKeyAmong(row.fields);
  }
}
