import { messageOf } from "../../errors.ts";
import { LINE_END, LineRun } from "./lines.ts";
import { fieldKey, type ReadOptions, type Row, type Table } from "./row.ts";
import { inputError, refuseLine } from "./text.ts";

type JsonObject = Record<string, unknown>;

/** A number with many digits, a trailing zero or an exponent. It may also match inside a string, which only costs time. */
const FRAGILE_NUMBER = /[:,[]\s*-?(?:[\d.]{16}|\d+\.\d*0(?![\w"])|[\d.]+e[+-]?\d|0\.0{6})/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** Records repeat their few field names, and `fieldKey` is slow. */
const keysByField = new Map<string, string>();
const MAX_KEPT_KEYS = 1000;

export async function readJsonLines(runs: AsyncGenerator<LineRun>, options: ReadOptions): Promise<Table> {
  const batches = (async function* () {
    for await (const run of runs) {
      const rows = parseLines(run, options);
      if (rows.length > 0) yield rows;
    }
  })();
  const first = await batches.next();
  const rows = first.done ? [] : first.value;
  return {
    fields: rows[0]?.fields ?? [],
    batches: (async function* () {
      try {
        yield rows;
        yield* batches;
      } finally {
        await batches.return(undefined);
      }
    })(),
  };
}

/** An array of records, one record, or an object that wraps one array of records. */
export function readJsonDocument(text: string, options: ReadOptions): Table {
  const rows = parseDocument(text, options);
  return {
    fields: rows[0]?.fields ?? [],
    batches: (async function* () {
      yield rows;
    })(),
  };
}

function parseLines(run: LineRun, { name, onBadLine, exactNumbers }: ReadOptions): Row[] {
  const refuse = onBadLine ?? refuseLine(name);
  const rows: Row[] = [];
  run.lines.forEach((untrimmed, i) => {
    // Trimming also drops the byte-order marks inside files that were joined.
    const text = untrimmed.trim();
    if (text === "") return;
    const line = run.line + i;
    if (!onBadLine && line === 1 && text.startsWith("[")) {
      throw inputError(name, line, "this is a JSON array, not JSON Lines. Give the file the ending .json.");
    }
    let value: unknown;
    try {
      value = parseJson(text, exactNumbers);
    } catch (error) {
      return refuse(line, `not JSON (${messageOf(error)}). Each line must hold one whole object.`);
    }
    if (isObject(value)) rows.push(new JsonRow(value, line));
    else refuse(line, 'not a record. Each line must hold an object, as in {"text": "..."}.');
  });
  return rows;
}

function parseDocument(text: string, options: ReadOptions): Row[] {
  const { name, expect = [] } = options;
  const run = new LineRun(text, 1);
  const [first, second] = run.lines.filter((line) => line.trim() !== "");
  if (first === undefined) return [];
  // Many tools save JSON Lines as .json. No JSON document goes on after a line that is a whole object.
  if (second !== undefined && /^\s*\{/.test(second) && /^\{.*\}$/s.test(first.trim())) return parseLines(run, options);

  let document: unknown;
  try {
    document = parseJson(text, options.exactNumbers);
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split(LINE_END).length;
    throw inputError(name, line, `not JSON (${messageOf(error).replace(/\s+/g, " ")}).`, error);
  }
  return recordsOf(document, name, expect).map((record, i) => {
    if (isObject(record)) return new JsonRow(record, undefined);
    throw inputError(name, undefined, `item ${i + 1} is not a record. Use objects, as in [{"text": "..."}].`);
  });
}

function recordsOf(document: unknown, name: string, expect: readonly string[]): unknown[] {
  if (Array.isArray(document)) return document;
  if (!isObject(document)) return [document];
  const row = new JsonRow(document, undefined);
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

function parseJson(text: string, exactNumbers = false): unknown {
  const value: unknown = JSON.parse(text);
  if (!exactNumbers || !FRAGILE_NUMBER.test(text)) return value;
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) =>
      token.startsWith('"') || String(Number(token)) === token ? token : `"${token}"`,
    ),
  );
}

function keyOf(field: string): string {
  let key = keysByField.get(field);
  if (key === undefined) {
    if (keysByField.size === MAX_KEPT_KEYS) keysByField.clear();
    keysByField.set(field, (key = fieldKey(field)));
  }
  return key;
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

class JsonRow implements Row {
  readonly line: number | undefined;
  private readonly record: JsonObject;

  constructor(record: JsonObject, line: number | undefined) {
    this.record = record;
    this.line = line;
  }

  get fields(): string[] {
    return Object.keys(this.record);
  }

  get(key: string): unknown {
    return valueAt(this.record, key);
  }
}

/** A key with points in it is a field of that name, or else a path, as in user.id. */
function valueAt(record: JsonObject, key: string): unknown {
  if (Object.hasOwn(record, key)) return record[key];
  let found: unknown;
  for (const field of Object.keys(record)) {
    const own = keyOf(field);
    const value = record[field];
    if (own === key) found = value;
    else if (isObject(value) && key[own.length] === "." && key.startsWith(own))
      found ??= valueAt(value, key.slice(own.length + 1));
  }
  return found;
}
