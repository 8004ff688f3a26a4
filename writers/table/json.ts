import { messageOf } from "../../errors.ts";
import { LINE_END, lineRun, type LineRun } from "./lines.ts";
import { fieldKey, type Row, type Table } from "./row.ts";
import { inputError } from "./text.ts";

type JsonObject = Record<string, unknown>;

export async function readJsonLines(runs: AsyncGenerator<LineRun>, name: string): Promise<Table> {
  const batches = (async function* () {
    for await (const run of runs) {
      const rows = parseLines(run, name);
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
export function readJsonDocument(text: string, name: string, expect: readonly string[]): Table {
  const rows = parseDocument(text, name, expect);
  return {
    fields: rows[0]?.fields ?? [],
    batches: (async function* () {
      yield rows;
    })(),
  };
}

function parseLines(run: LineRun, name: string): Row[] {
  const rows: Row[] = [];
  run.lines.forEach((untrimmed, i) => {
    // Trimming also drops the byte-order marks inside files that were joined.
    const text = untrimmed.trim();
    if (text === "") return;
    const line = run.line + i;
    if (line === 1 && text.startsWith("[")) {
      throw inputError(name, line, "this is a JSON array, not JSON Lines. Give the file the ending .json.");
    }
    const value = parseJson(text, (error) =>
      inputError(name, line, `not JSON (${messageOf(error)}). Each line must hold one whole object.`, error),
    );
    if (!isObject(value))
      throw inputError(name, line, 'not a record. Each line must hold an object, as in {"text": "..."}.');
    rows.push(new JsonRow(value, line));
  });
  return rows;
}

function parseDocument(text: string, name: string, expect: readonly string[]): Row[] {
  const run = lineRun(text, 1);
  const [first, second] = run.lines.filter((line) => line.trim() !== "");
  if (first === undefined) return [];
  // Many tools save JSON Lines as .json. No JSON document goes on after a line that is a whole object.
  if (second !== undefined && /^\s*\{/.test(second) && /^\{.*\}$/s.test(first.trim())) return parseLines(run, name);

  const document = parseJson(text, (error) => {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split(LINE_END).length;
    return inputError(name, line, `not JSON (${messageOf(error).replace(/\s+/g, " ")}).`, error);
  });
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

function parseJson(text: string, explain: (error: unknown) => Error): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw explain(error);
  }
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

class JsonRow implements Row {
  readonly line: number | undefined;
  private readonly record: JsonObject;
  private byKey: Map<string, unknown> | undefined;

  constructor(record: JsonObject, line: number | undefined) {
    this.record = record;
    this.line = line;
  }

  get fields(): string[] {
    return Object.keys(this.record);
  }

  get(key: string): unknown {
    if (Object.hasOwn(this.record, key)) return this.record[key];
    this.byKey ??= new Map(Object.entries(this.record).map(([field, value]) => [fieldKey(field), value]));
    return this.byKey.get(key);
  }
}
