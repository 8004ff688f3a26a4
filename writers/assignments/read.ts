import { createHash } from "node:crypto";
import { ASSIGNMENT_LIMITS } from "../../limits.ts";
import type { Assignment } from "../../state/index.ts";
import { splitLines } from "../split.ts";
import { type Input, nameOf, type NotationOptions, pastLimit, placed } from "../table/index.ts";
import { readTable, readWholeText, tableFormatOf } from "../table/index.ts";
import { Names } from "./names.ts";
import { isNameField, KEYS, RecordReader } from "./records.ts";
import { parseLine } from "./statements.ts";
import { checkAssignment } from "./value.ts";

export const ASSIGNMENT_FORMATS = ["lines", "csv", "jsonl", "json"] as const;

export interface AssignmentOptions extends Pick<NotationOptions, "decimal"> {
  /** By default, from the file's ending or its first line. */
  format?: (typeof ASSIGNMENT_FORMATS)[number];
}

interface ReadAssignments {
  assignments: Assignment[];
  /** The SHA-256, in hex, of the input's text. Line endings and a byte-order mark, which a checkout may change, do not count. */
  hash: string;
}

/** Reads all of the input or none: a line that cannot be read is an error with its number. */
export async function readAssignments(
  input: Input,
  { format, decimal }: AssignmentOptions = {},
): Promise<ReadAssignments> {
  const name = nameOf(input);
  const text = await readWholeText(input, ASSIGNMENT_LIMITS.inputBytes);
  const assignments: Assignment[] = [];
  const take = (assignment: Assignment): void => {
    if (assignments.push(checkAssignment(assignment)) <= ASSIGNMENT_LIMITS.assignments) return;
    throw pastLimit(
      name,
      undefined,
      ASSIGNMENT_LIMITS.assignments,
      "assignments. Split them, and apply the parts in order.",
    );
  };

  if (format === "lines" || !(format ?? tableFormatOf(name) ?? startsTable(text))) {
    const names = new Names(false);
    splitLines(text, name).forEach((line, i) => {
      try {
        if (line !== "") parseLine(line, names).forEach(take);
      } catch (error) {
        throw placed(error, name, i + 1);
      }
    });
  } else {
    await readTable({ name, text }, { format, decimal, expect: KEYS.name, exactNumbers: true }, (table) => {
      const reader = new RecordReader(table);
      return (row) => take(reader.read(row));
    });
  }
  return { assignments, hash: createHash("sha256").update(text.replace(/\r\n?/g, "\n").trimEnd()).digest("hex") };
}

/** By the first line that is no comment. */
function startsTable(text: string): boolean {
  const first = /^[^\S\r\n]*(?!#|\/\/)(\S.{0,1000})/m.exec(text)?.[1]?.trim() ?? "";
  if (/^[[{]|^"?sep=[,;\t|]"?$/i.test(first)) return true;
  const cells = first.replaceAll('"', "").split(/[,;\t|]/);
  return cells.length > 1 && !first.includes("=") && cells.some(isNameField);
}
