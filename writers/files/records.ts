import { splitNote } from "../split.ts";
import { fieldKey, invalid, streamTable, requireText, type Row, type Table, type TimeColumn } from "../table/index.ts";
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

export async function* readRecords(path: string): AsyncGenerator<FileNote> {
  const notes: FileNote[][] = [];
  /** The table, for as long as it has shown no text field. */
  let textless: Table | undefined;
  let passed = 0;
  const requireTextField = (): void => {
    if (!textless?.fields.length) return;
    throw textless.lacks('no field is named "text" or "content".', "Rename the one that holds the notes.");
  };
  const batches = streamTable(path, { expect: TEXT_FIELDS }, (table) => {
    if (!table.fields.some((field) => TEXT_FIELDS.includes(fieldKey(field)))) textless = table;
    const times = table.times((row) => requireText(row, "at").trim(), false);
    return (row) => {
      if (textless && TEXT_FIELDS.some((key) => row.get(key) !== undefined)) textless = undefined;
      if (!textless) notes.push(notesOf(row, times));
      else if (++passed === ROWS_TO_FIND_TEXT) requireTextField();
    };
  });
  for await (const _ of batches) yield* notes.splice(0).flat();
  requireTextField();
}

function notesOf(row: Row, times: TimeColumn): FileNote[] {
  const text = firstFilled(row, TEXT_FIELDS);
  if (text === undefined) return [];
  const shared: Omit<FileNote, "text"> = row.line === undefined ? {} : { line: row.line };
  for (const [label, keys] of LABEL_FIELDS) {
    const value = firstFilled(row, keys);
    if (value !== undefined) shared[label] = value;
  }
  const at = times.cellOf(row);
  // A note may also be dated "yesterday", which a log may not.
  if (at !== "") shared.at = times.read(at) || parseTime(at);
  return splitNote(text).map((passage) => ({ text: passage.text, ...shared }));
}

function firstFilled(row: Row, keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const value = row.get(key);
    // Two long ids that round to the same number would replace each other.
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      throw invalid(`"${key}" has too many digits for a JSON number. Put it in quotes.`);
    }
    const text = requireText(row, key).trim();
    if (text !== "") return text;
  }
  return undefined;
}
