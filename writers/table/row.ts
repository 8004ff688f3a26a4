import { invalid } from "./faults.ts";
import type { LineRun } from "./lines.ts";

export interface Row {
  /** Where the row starts, counting from 1. A row of a JSON document has no line of its own. */
  readonly line: number | undefined;
  /** The field names as the file spells them. In JSON they may differ from row to row. */
  readonly fields: readonly string[];
  /**
   * A field's value: trimmed text in CSV, any value in JSON, `undefined` if the row has no such field.
   * `key` comes from `fieldKey`.
   */
  get(key: string): unknown;
  /** Only on a last line that has no line break yet: whether the field may be just the start of its value. */
  mayBeCut?: (key: string) => boolean;
}

/** Turns the lines of one format into rows. */
export interface Parser {
  /** The header's names. JSON has none. */
  readonly fields?: readonly string[];
  /** Whether a spreadsheet may have saved the numbers, and whether it shows signs of one that has decimal commas. */
  readonly sheet?: "any" | "continental";
  push(run: LineRun): Row[];
  end?(): Iterable<Row[]>;
}

export interface ParseOptions {
  /** What messages call the input. */
  name: string;
  /** Fields of which the caller needs at least one. They tell the header from title rows, and a record from a wrapper. */
  expect?: readonly string[];
  /** Hears of a line that cannot be read. Unless it throws, the rest of the input is read without that line. */
  onBadLine: (line: number, problem: string) => void;
  /** Give a JSON number as its text if it may not print back as written, such as a 64-bit id or 1.10. */
  exactNumbers?: boolean;
}

/** Field names match whatever their case, and the spaces, hyphens and underscores in them: "Route by" is `routeBy`. */
export function fieldKey(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** A missing field is empty. `undefined` stands for a JSON list or object. */
export function textOf(row: Row, key: string): string | undefined {
  const value = row.get(key) ?? "";
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
}

export function requireText(row: Row, key: string): string {
  const text = textOf(row, key);
  if (text !== undefined) return text;
  throw invalid(`"${key}" must be text, not ${Array.isArray(row.get(key)) ? "a list" : "an object"}.`);
}
