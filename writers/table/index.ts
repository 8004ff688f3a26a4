import { extname } from "node:path";
import { readDelimited } from "./delimited.ts";
import { readJsonDocument, readJsonLines } from "./json.ts";
import { readLines } from "./lines.ts";
import type { Table } from "./row.ts";
import { type Bytes, readWholeText } from "./text.ts";

export { type LineRun, readLines } from "./lines.ts";
export { fieldKey, type Row, type Table } from "./row.ts";
export { type Bytes, decodeText, inputError, readWholeText, unreadable } from "./text.ts";

/** `csv` is any delimited text. It and `jsonl` are streamed; `json` is parsed whole. */
export type TableFormat = "csv" | "jsonl" | "json";

export interface TableOptions {
  /** What messages call the input. */
  name: string;
  format: TableFormat;
  /** Fields of which the caller needs at least one. They tell the header from title rows, and a record from a wrapper. */
  expect?: readonly string[];
}

const FORMATS = new Map<string, TableFormat>([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
  [".json", "json"],
]);

export function tableFormatOf(path: string): TableFormat | undefined {
  return FORMATS.get(extname(path).toLowerCase());
}

export async function readTable(bytes: Bytes, { name, format, expect = [] }: TableOptions): Promise<Table> {
  switch (format) {
    case "csv":
      return readDelimited(readLines(bytes, name), name, expect);
    case "jsonl":
      return readJsonLines(readLines(bytes, name), name);
    case "json":
      return readJsonDocument(await readWholeText(bytes, name), name, expect);
  }
}
