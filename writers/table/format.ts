import { extname } from "node:path";
import { ACCESS_LOG } from "./access-log.ts";

/** `csv` is any delimited text, and `access` the common and combined logs of Apache and nginx. */
export const TABLE_FORMATS = ["csv", "jsonl", "json", "access"] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

const BY_ENDING = new Map<string, TableFormat>([
  [".csv", "csv"],
  [".tsv", "csv"],
  [".jsonl", "jsonl"],
  [".ndjson", "jsonl"],
  [".json", "json"],
]);

/** In lower case, and of the name that the file has when it is unpacked. */
export function endingOf(path: string): string {
  return extname(path.replace(/\.gz$/i, "")).toLowerCase();
}

export function tableFormatOf(path: string): TableFormat | undefined {
  return BY_ENDING.get(endingOf(path));
}

/** `lines` are the first that are not blank, trimmed. Tools save JSON and JSON Lines under each other's endings. */
export function formatOf(named: TableFormat | undefined, lines: string[]): TableFormat {
  if (named === "csv" || named === "access") return named;
  const [first = "", second = ""] = lines;
  if (/^\[\s*(?:\{|\]$|$)/.test(first) || first === "{") return "json";
  if (named === "jsonl") return named;
  if (named === "json") return second.startsWith("{") && !/[[,:]/.test(first.slice(-1)) ? "jsonl" : "json";
  if (2 * lines.filter((line) => line.startsWith("{")).length >= lines.length) return "jsonl";
  return lines.some((line) => ACCESS_LOG.parse(line.slice(0, 2 ** 14), 1, true)) ? "access" : "csv";
}
