import { stripVTControlCharacters } from "node:util";
import { MasreadError, messageOf } from "../../errors.ts";
import { type Bytes, fieldKey, type OnBadLine, readLines, type Row, type Table } from "../table/index.ts";

/** A log whose every line is one record. */
export interface LineFormat {
  fields: readonly string[];
  /** What is wrong with a line that gives no row. */
  mismatch: string;
  /** `ended` is false for a last line that has no line break yet. */
  parse(text: string, line: number, ended: boolean): Row | undefined;
}

export function readLineLog(bytes: Bytes, name: string, format: LineFormat, onBadLine: OnBadLine): Table {
  const batches = async function* (): AsyncGenerator<Row[]> {
    for await (const run of readLines(bytes, name, true)) {
      const rows: Row[] = [];
      const coloured = run.text.includes("\x1b");
      run.lines.forEach((saved, i) => {
        // Joined files have byte-order marks inside, and a terminal's output has colours.
        const unmarked = saved.startsWith("\ufeff") ? saved.slice(1) : saved;
        const text = coloured ? stripVTControlCharacters(unmarked) : unmarked;
        const row = format.parse(text, run.line + i, run.isEnded);
        if (row) rows.push(row);
        else if (text.trim() !== "") onBadLine(run.line + i, format.mismatch);
      });
      yield rows;
    }
  };
  return { fields: format.fields, batches: batches() };
}

export function compilePattern(source: string): RegExp {
  let pattern: RegExp;
  try {
    // Python, Go and PHP write a named group as (?P<name>...).
    pattern = new RegExp(source.replace(/(?<!\\)\(\?P</g, "(?<"), /\\[pP]\{/.test(source) ? "u" : "");
  } catch (error) {
    throw new MasreadError("INVALID_INPUT", `--pattern: ${messageOf(error)}.`, { cause: error });
  }
  if (groupsOf(pattern).length > 0) return pattern;
  throw new MasreadError("INVALID_INPUT", "--pattern names no field. Name its groups, as in 'user=(?<user>\\S+)'.");
}

function groupsOf(pattern: RegExp): string[] {
  return Object.keys(new RegExp(`|${pattern.source}`, pattern.flags).exec("")?.groups ?? {});
}

export function patternFormat(pattern: RegExp): LineFormat {
  const fields = groupsOf(pattern);
  const names = new Map(fields.map((field) => [fieldKey(field), field]));
  return {
    fields,
    mismatch: "the pattern does not match.",
    parse(text, line, ended) {
      const groups = pattern.exec(text)?.groups;
      const get = (key: string): string | undefined => {
        const name = names.get(key);
        return name === undefined ? undefined : (groups?.[name] ?? "");
      };
      // Any group of any pattern may match otherwise once the line is whole.
      return groups && { line, fields, get, mayBeCut: () => !ended };
    },
  };
}
