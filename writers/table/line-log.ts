import { stripVTControlCharacters } from "node:util";
import { createContext, Script } from "node:vm";
import { MasreadError, messageOf } from "../../errors.ts";
import { TABLE_LIMITS } from "../../limits.ts";
import { pastLimit } from "./faults.ts";
import { fieldKey, type ParseOptions, type Parser, type Row } from "./row.ts";

/** A log whose every line is one record. */
export interface LineFormat {
  fields: readonly string[];
  /** What is wrong with a line that gives no row. */
  mismatch: string;
  /** `ended` is false for a last line that has no line break yet. */
  parse(text: string, line: number, ended: boolean): Row | undefined;
}

export function lineLogParser(format: LineFormat, { onBadLine }: ParseOptions): Parser {
  return {
    fields: format.fields,
    push({ text: all, lines, line, isEnded }) {
      const rows: Row[] = [];
      const coloured = all.includes("\x1b");
      lines.forEach((saved, i) => {
        // Joined files have byte-order marks inside, and a terminal's output has colours.
        const unmarked = saved.startsWith("\ufeff") ? saved.slice(1) : saved;
        const text = coloured ? stripVTControlCharacters(unmarked) : unmarked;
        const row = format.parse(text, line + i, isEnded || i + 1 < lines.length);
        if (row) rows.push(row);
        else if (text.trim() !== "") onBadLine(line + i, format.mismatch);
      });
      return rows;
    },
  };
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

/** A user's pattern can backtrack for years, and only the timeout of `vm` can interrupt that. */
export function patternParser(pattern: RegExp, options: ParseOptions): Parser {
  const fields = groupsOf(pattern);
  const names = new Map(fields.map((field) => [fieldKey(field), field]));
  let at = 0;
  const parse: LineFormat["parse"] = (text, line, ended) => {
    at = line;
    const groups = pattern.exec(text)?.groups;
    const get = (key: string): string | undefined => {
      const name = names.get(key);
      return name === undefined ? undefined : (groups?.[name] ?? "");
    };
    // Any group of any pattern may match otherwise once the line is whole.
    return groups && { line, fields, get, mayBeCut: ended ? undefined : () => true };
  };
  const parser = lineLogParser({ fields, mismatch: "the pattern does not match.", parse }, options);
  const context = createContext({ parser });
  const script = new Script("parser.push(run)");
  return {
    fields,
    push(run) {
      try {
        const timeout = TABLE_LIMITS.patternSeconds * 1000;
        return script.runInContext(Object.assign(context, { run }), { timeout, displayErrors: false }) as Row[];
      } catch (error) {
        // Node makes this error inside the context, where it is no instance of our `Error`.
        if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
        const what = "seconds spent in --pattern. Start it with ^, and avoid a repeat in a repeat, as in (\\w+)*.";
        throw pastLimit(options.name, at, TABLE_LIMITS.patternSeconds, what);
      }
    },
  };
}
