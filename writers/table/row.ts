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
  /** Whether the field may be only the start of its value, because it ends a last line that has no line break yet. */
  mayBeCut?(key: string): boolean;
}

/** Hears of a line that cannot be read. The rest of the input is then read without it. */
export type OnBadLine = (line: number, problem: string) => void;

export interface ReadOptions {
  /** What messages call the input. */
  name: string;
  /** Fields of which the caller needs at least one. They tell the header from title rows, and a record from a wrapper. */
  expect?: readonly string[];
  /** For logs, where a bad line must not stop the rest. Default: it is an error. */
  onBadLine?: OnBadLine;
  /** Give a JSON number as its text if it may not print back as written, such as a 64-bit id or 1.10. */
  exactNumbers?: boolean;
}

export interface Table {
  /** The header's names, or the keys of the first JSON record. Empty for an empty file. */
  readonly fields: readonly string[];
  /** The rows in order, a few hundred at a time. Iterate once; leaving the loop closes the input. */
  readonly batches: AsyncIterable<Row[]>;
}

/** Field names match whatever their case, and the spaces, hyphens and underscores in them: "Route by" is `routeBy`. */
export function fieldKey(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}
