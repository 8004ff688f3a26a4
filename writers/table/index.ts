import { extname } from "node:path";
import { readDelimited } from "./delimited.ts";
import { readJsonDocument, readJsonLines } from "./json.ts";
import { readLines } from "./lines.ts";
import type { ReadOptions, Table } from "./row.ts";
import { type Bytes, readWholeText } from "./text.ts";

export { bytesOf, type Input, nameOf } from "./input.ts";
export { type LineRun, readLines } from "./lines.ts";
export { readDecimal } from "./number.ts";
export { fieldKey, type OnBadLine, type Row, type Table } from "./row.ts";
export { type Bytes, decodeText, inputError, readWholeText, unreadable } from "./text.ts";

/** `csv` is any delimited text. It and `jsonl` are streamed; `json` is parsed whole. */
export type TableFormat = "csv" | "jsonl" | "json";

export interface TableOptions extends ReadOptions {
  format: TableFormat;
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

export async function readTable(bytes: Bytes, options: TableOptions): Promise<Table> {
  const { name, format, onBadLine } = options;
  const mayBeCut = onBadLine !== undefined;
  switch (format) {
    case "csv":
      return readDelimited(readLines(bytes, name, mayBeCut), options);
    case "jsonl":
      return readJsonLines(readLines(bytes, name, mayBeCut), options);
    case "json":
      return readJsonDocument(await readWholeText(bytes, name), options);
  }
}
