import { createHash } from "node:crypto";
import { MasreadError, messageOf } from "../../errors.ts";
import type { Assignment } from "../../state/index.ts";
import {
  type Bytes,
  bytesOf,
  fieldKey,
  type Input,
  inputError,
  nameOf,
  readLines,
  readTable,
  readWholeText,
  type TableFormat,
  tableFormatOf,
} from "../table/index.ts";
import { ASSIGNMENT_LIMITS } from "../../limits.ts";
import { Names } from "./names.ts";
import { KEYS, RecordReader } from "./records.ts";
import { parseLine } from "./statements.ts";
import { checkAssignment } from "./value.ts";

export type AssignmentFormat = "lines" | TableFormat;

export interface ReadAssignments {
  assignments: Assignment[];
  /** The SHA-256, in hex, of the input's text. Line endings and a byte-order mark, which a checkout may change, do not count. */
  hash: string;
}

/** Reads all of the input or none: a line that cannot be read is an error with its number. */
export async function readAssignments(
  input: Input,
  options: { format?: AssignmentFormat } = {},
): Promise<ReadAssignments> {
  const name = nameOf(input);
  const text = await readWholeText(withinLimit(input), name);
  const format = options.format ?? formatOf(name, text);
  const bytes = (async function* () {
    yield text;
  })();

  const assignments: Assignment[] = [];
  const take = (line: number | undefined, read: () => Assignment[]): void => {
    try {
      for (const assignment of read()) assignments.push(checkAssignment(assignment));
    } catch (error) {
      const place = line === undefined ? `${name}, record ${assignments.length + 1}` : name;
      throw inputError(place, line, messageOf(error), error);
    }
    if (assignments.length > ASSIGNMENT_LIMITS.assignments)
      throw tooMuch(name, `${ASSIGNMENT_LIMITS.assignments} assignments`);
  };

  if (format === "lines") {
    const names = new Names(false);
    for await (const run of readLines(bytes, name))
      run.lines.forEach((line, i) => take(run.line + i, () => parseLine(line, names)));
  } else {
    const table = await readTable(bytes, { name, format, expect: KEYS.name, exactNumbers: true });
    if (format === "csv" && table.fields.length > 0 && !table.fields.some(isNameField)) {
      throw inputError(
        name,
        undefined,
        `no column names the cell or variable. Start the file with the header cell,value.`,
      );
    }
    const names = new Names(table.fields.some((field) => fieldKey(field) === "cell"));
    const reader = new RecordReader(names, format === "csv");
    for await (const rows of table.batches) for (const row of rows) take(row.line, () => [reader.read(row)]);
  }
  return { assignments, hash: createHash("sha256").update(text.replace(/\r\n?/g, "\n").trimEnd()).digest("hex") };
}

function isNameField(field: string): boolean {
  return KEYS.name.includes(fieldKey(field));
}

function formatOf(name: string, text: string): AssignmentFormat {
  const named = tableFormatOf(name);
  if (named === "csv" || named === "json") return named;
  const first = /^[^\S\r\n]*(?!#|\/\/)\S.*/m.exec(text)?.[0].trim() ?? "";
  if (first.startsWith("[") || first === "{") return "json";
  if (first.startsWith("{") || named) return "jsonl";
  const cells = first.replaceAll('"', "").split(/[,;\t|]/);
  return /^"?sep=[,;\t|]"?$/i.test(first) || (cells.length > 1 && !first.includes("=") && cells.some(isNameField))
    ? "csv"
    : "lines";
}

async function* withinLimit(input: Input): Bytes {
  let size = 0;
  for await (const chunk of bytesOf(input)) {
    size += chunk.length;
    if (size > ASSIGNMENT_LIMITS.inputBytes)
      throw tooMuch(nameOf(input), `${ASSIGNMENT_LIMITS.inputBytes / 2 ** 20} MiB`);
    yield chunk;
  }
}

function tooMuch(name: string, limit: string): MasreadError {
  return new MasreadError(
    "LIMIT_EXCEEDED",
    `${name} holds more than ${limit}. Split it, and apply the parts in order.`,
  );
}
