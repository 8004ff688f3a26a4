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
