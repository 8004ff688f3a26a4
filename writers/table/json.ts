import { codeOf, messageOf } from "../../errors.ts";
import { LIMITS, TABLE_LIMITS } from "../../limits.ts";
import { inputError, pastLimit } from "./faults.ts";
import { countLineFeeds } from "./lines.ts";
import { remembering } from "./remember.ts";
import { fieldKey, type ParseOptions, type Parser, type Row } from "./row.ts";

type JsonObject = Record<string, unknown>;

/** A number with many digits, a trailing zero or an exponent. It may also match inside a string, which only costs time. */
const FRAGILE_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|\d+\.\d*0(?![\w"])|[\d.]+e[+-]?\d|0\.0{6})/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** Between two indented records, as `jq` prints them. No JSON document holds this. */
const RECORD_END = /\n\}(?=\s*\n\{)/g;
const BATCH_ROWS = 1000;

export function jsonLinesParser(options: ParseOptions): Parser {
  const { onBadLine } = options;
  return {
    push(run) {
      const rows: Row[] = [];
      run.lines.forEach((untrimmed, i) => {
        // Trimming also drops the byte-order marks inside files that were joined.
        const text = untrimmed.trim();
        if (text === "") return;
        const line = run.line + i;
        let value: unknown;
        try {
          value = parseJson(text, line, options);
        } catch (error) {
          if (codeOf(error) === "LIMIT_EXCEEDED") throw error;
          return onBadLine(line, `not JSON (${messageOf(error)}). Each line must hold one whole object.`);
        }
        if (isObject(value)) rows.push(new JsonRow(value, line));
        else onBadLine(line, 'not a record. Each line must hold an object, as in {"text": "..."}.');
      });
      return rows;
    },
  };
}

/** An array of records, one or more records, or an object that wraps one array of records. It is parsed whole. */
export function jsonDocumentParser(firstLine: number, options: ParseOptions): Parser {
  const { name, expect = [] } = options;
  let text = "";
  let size = 0;
  return {
    push(run) {
      text += run.text;
      if ((size += Buffer.byteLength(run.text)) <= LIMITS.textBytes) return [];
      throw pastLimit(name, undefined, LIMITS.textBytes, "MiB in one JSON document. Save it as JSON Lines.");
    },
    *end() {
      const records = recordsOf(parseDocument(text, firstLine, options), name, expect);
      const other = records.findIndex((record) => !isObject(record));
      if (other >= 0) {
        throw inputError(name, undefined, `item ${other + 1} is not a record. Use objects, as in [{"text": "..."}].`);
      }
      for (let at = 0; at < records.length; at += BATCH_ROWS) {
        yield records.slice(at, at + BATCH_ROWS).map((record) => new JsonRow(record as JsonObject));
      }
    },
  };
}

function parseDocument(saved: string, firstLine: number, options: ParseOptions): unknown {
  const listed = saved.replace(RECORD_END, "$&,");
  const text = listed.length === saved.length ? saved : `[${listed}]`;
  try {
    return parseJson(text, undefined, options);
  } catch (error) {
    if (codeOf(error) === "LIMIT_EXCEEDED") throw error;
    const position = Number(/at position (\d+)/.exec(messageOf(error))?.[1]);
    const line = firstLine + countLineFeeds(text.slice(0, position));
    const problem = `not JSON (${messageOf(error).replace(/\s+/g, " ")}).`;
    throw inputError(options.name, Number.isNaN(position) ? undefined : line, problem, error);
  }
}

function recordsOf(document: unknown, name: string, expect: readonly string[]): unknown[] {
  if (Array.isArray(document)) return document;
  if (!isObject(document)) return [document];
  const row = new JsonRow(document);
  if (expect.map((field) => row.get(fieldKey(field))).some((value) => value !== undefined && !Array.isArray(value))) {
    return [document];
  }
  const arrays = Object.entries(document).filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
  const lists = arrays.filter(([, items]) => items.some(isObject));
  if (lists.length > 1) {
    const names = lists.map(([key]) => `"${key}"`).join(", ");
    throw inputError(name, undefined, `there are several lists of records (${names}). Save the one to read by itself.`);
  }
  const onlyAnEmptyList = arrays.length === 1 && arrays[0]?.[1].length === 0;
  return lists[0]?.[1] ?? (onlyAnEmptyList && row.fields.length === 1 ? [] : [document]);
}

function parseJson(text: string, line: number | undefined, { name, exactNumbers }: ParseOptions): unknown {
  if (text.length > TABLE_LIMITS.jsonMarks && marksIn(text) > TABLE_LIMITS.jsonMarks) {
    throw pastLimit(name, line, TABLE_LIMITS.jsonMarks, "brackets and commas in one JSON value. Split it up.");
  }
  const value: unknown = JSON.parse(text);
  if (!exactNumbers || !FRAGILE_NUMBER.test(text)) return value;
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) =>
      token.startsWith('"') || String(Number(token)) === token ? token : `"${token}"`,
    ),
  );
}

function marksIn(text: string): number {
  let marks = 0;
  for (let at = 0, quoted = false; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') quoted = !quoted;
    else if (mark === "\\") at++;
    else if (!quoted && (mark === "," || mark === "[" || mark === "]" || mark === "{" || mark === "}")) marks++;
  }
  return marks;
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

class JsonRow implements Row {
  readonly line: number | undefined;
  private readonly record: JsonObject;
  private fieldsByKey: Map<string, string> | undefined;

  constructor(record: JsonObject, line?: number) {
    this.record = record;
    this.line = line;
  }

  get fields(): string[] {
    return Object.keys(this.record);
  }

  /** A key with points in it is a field of that name, or else a path, as in user.id. */
  get(key: string): unknown {
    const own = this.own(key);
    if (own !== undefined) return own;
    for (let point = key.indexOf("."); point >= 0; point = key.indexOf(".", point + 1)) {
      const inner = this.own(key.slice(0, point));
      const found = isObject(inner) ? new JsonRow(inner).get(key.slice(point + 1)) : undefined;
      if (found !== undefined) return found;
    }
    return undefined;
  }

  private own(key: string): unknown {
    if (Object.hasOwn(this.record, key)) return this.record[key];
    const field = (this.fieldsByKey ??= byKey(this.fields.join("\0"))).get(key);
    return field === undefined ? undefined : this.record[field];
  }
}

/** Records repeat their few sets of fields, and `fieldKey` is slow. */
const byKey = remembering((fields: string) => new Map(fields.split("\0").map((field) => [fieldKey(field), field])));
