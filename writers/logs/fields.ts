import { MasreadError } from "../../errors.ts";
import { fieldKey, type Row } from "../table/index.ts";
import type { Source } from "./source.ts";
import { isBareClock, TIME_KEYS, timeKeyAmong } from "./times.ts";

const NAMES_TO_LIST = 40;
const ROWS_TO_LIST = 1000;

/** Finds the fields of one input, and knows which were never there. */
export class Fields {
  private readonly source: Source;
  /** JSON records each have their own fields, and a rare one may first come late. */
  private readonly vary: boolean;
  private readonly timeKey: string | undefined;
  private readonly mayHaveDate: boolean;
  private readonly names = new Set<string>();
  private unseen: string[];
  private rows = 0;

  constructor(source: Source, keys: string[]) {
    this.source = source;
    this.vary = source.format === "json" || source.format === "jsonl";
    this.timeKey = this.vary ? undefined : timeKeyAmong(source.fields);
    this.mayHaveDate = this.vary || source.fields.some((field) => ["date", "day"].includes(fieldKey(field)));
    this.unseen = keys;
  }

  /** The key under which the row holds a field. `time` stands for the row's time, whatever its name. */
  keyIn(row: Row, key: string): string {
    if (key !== "time") return key;
    if (!this.vary) return this.timeKey ?? key;
    return TIME_KEYS.find((known) => row.get(known) !== undefined) ?? timeKeyAmong(row.fields) ?? key;
  }

  /** A clock time is joined with its row's date, where those are two fields. */
  withDate(row: Row, time: string): string {
    const date = this.mayHaveDate && isBareClock(time) ? (row.get("date") ?? row.get("day")) : undefined;
    return typeof date === "string" ? `${date} ${time}` : time;
  }

  /** Returns whether it is already certain that a field is missing. */
  watch(rows: Row[]): boolean {
    for (const row of rows) {
      if (this.unseen.length === 0) break;
      this.unseen = this.unseen.filter((key) => row.get(this.keyIn(row, key)) === undefined);
      if (this.rows++ < ROWS_TO_LIST) for (const name of row.fields) this.list(name, row.get(fieldKey(name)));
    }
    return !this.vary && this.rows > 0 && this.unseen.length > 0;
  }

  /** Keys that no row had. An input with no rows lacks nothing. */
  get missing(): string[] {
    return this.rows === 0 ? [] : this.unseen;
  }

  get empty(): boolean {
    return this.rows === 0;
  }

  noSuchField(input: string, key: string): MasreadError {
    const names = [...this.names].map((name) => JSON.stringify(name.slice(0, 60)));
    const list = `${names.join(", ")}${names.length === NAMES_TO_LIST ? ", ..." : ""}`;
    const way = key === "time" ? "Name the one that holds the time with --time." : "Use one of those.";
    const otherLog =
      this.source.format === "csv" ? " If this is a log with no header, describe its lines with --pattern." : "";
    return new MasreadError(
      "INVALID_INPUT",
      `${input}: no field is named "${key}". Its fields are ${list}. ${way}${otherLog}`,
    );
  }

  private list(name: string, value: unknown): void {
    if (this.names.size === NAMES_TO_LIST || name.length > 200) return;
    if (typeof value !== "object" || value === null || Array.isArray(value)) this.names.add(name);
    else for (const [inner, nested] of Object.entries(value)) this.list(`${name}.${inner}`, nested);
  }
}
