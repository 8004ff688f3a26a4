import { createReadStream } from "node:fs";
import { MasreadError, messageOf } from "../../errors.ts";
import { splitNote } from "../split.ts";
import { fieldKey, inputError, readTable, type Row, type TableFormat } from "../table/index.ts";
import { parseTime } from "../time.ts";

export interface FileNote {
  text: string;
  subject?: string;
  /** A record's id. The passages of one long record share it, and follow each other. */
  ref?: string;
  /** Where the passage or the record starts. Records of a JSON document have none. */
  line?: number;
  scope?: string;
  writer?: string;
  /** In milliseconds since 1970. */
  at?: number;
  routeBy?: string;
}

const TEXT_FIELDS = ["text", "content"];

/** The fields that may give each label. The first one that is filled counts. */
const LABEL_FIELDS = [
  ["subject", ["subject", "title"]],
  ["ref", ["ref", "id"]],
  ["scope", ["scope"]],
  ["writer", ["writer"]],
  ["routeBy", [fieldKey("routeBy")]],
] as const;

/** A file whose first records have no text field holds something else, and may be far too long to read to its end. */
const ROWS_TO_FIND_TEXT = 1000;
const FIELDS_TO_LIST = 20;

export async function* readRecords(path: string, format: TableFormat): AsyncGenerator<FileNote> {
  const table = await readTable(createReadStream(path), { name: path, format, expect: TEXT_FIELDS });
  let hasText = table.fields.some((field) => TEXT_FIELDS.includes(fieldKey(field)));
  const fields = new Set(table.fields);
  let count = 0;
  for await (const rows of table.batches) {
    for (const row of rows) {
      count++;
      hasText ||= TEXT_FIELDS.some((key) => row.get(key) !== undefined);
      if (hasText) yield* notesOf(row, path, count);
      else if (count === ROWS_TO_FIND_TEXT) throw noTextField(path, fields);
      else for (const field of row.fields) fields.add(field);
    }
  }
  if (!hasText && fields.size > 0) throw noTextField(path, fields);
}

function noTextField(path: string, fields: Set<string>): MasreadError {
  const names = [...fields].slice(0, FIELDS_TO_LIST).map((field) => JSON.stringify(field.slice(0, 60)));
  if (fields.size > FIELDS_TO_LIST) names.push("...");
  const problem = `no field is named "text" or "content". Its fields are ${names.join(", ")}. Rename the one that holds the notes.`;
  return inputError(path, undefined, problem);
}

function notesOf(row: Row, path: string, count: number): FileNote[] {
  const refuse = (problem: string, cause?: unknown): MasreadError =>
    inputError(row.line === undefined ? `${path}, record ${count}` : path, row.line, problem, cause);

  const firstFilled = (keys: readonly string[]): string | undefined => {
    for (const key of keys) {
      const value = row.get(key) ?? "";
      if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") {
        throw refuse(`"${key}" must be text, not ${Array.isArray(value) ? "a list" : "an object"}.`);
      }
      // Two long ids that round to the same number would replace each other.
      if (key !== "at" && typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
        throw refuse(`"${key}" has too many digits for a JSON number. Put it in quotes.`);
      }
      const text = String(value).trim();
      if (text !== "") return text;
    }
    return undefined;
  };

  const text = firstFilled(TEXT_FIELDS);
  if (text === undefined) return [];
  const shared: Omit<FileNote, "text"> = row.line === undefined ? {} : { line: row.line };
  for (const [label, keys] of LABEL_FIELDS) {
    const value = firstFilled(keys);
    if (value !== undefined) shared[label] = value;
  }
  const at = firstFilled(["at"]);
  try {
    if (at !== undefined) shared.at = parseTime(at);
  } catch (error) {
    throw refuse(messageOf(error), error);
  }
  return splitNote(text).map((passage) => ({ text: passage.text, ...shared }));
}
