import { LIMITS } from "../../limits.ts";
import { type CellRow, splitCells } from "./cells.ts";
import { findHeader, type Header, SAMPLE_LINES } from "./header.ts";
import { lineRun, type LineRun, runFrom } from "./lines.ts";
import { fieldKey, type Row, type Table } from "./row.ts";
import { inputError, tooLong } from "./text.ts";

/** Stands for the position of a name that several columns have. */
const REPEATED = -1;

/** Reads CSV, TSV and their like. */
export async function readDelimited(
  runs: AsyncGenerator<LineRun>,
  name: string,
  expect: readonly string[],
): Promise<Table> {
  try {
    const start = await readStart(runs, name);
    const header = findHeader(start, name, new Set(expect.map(fieldKey)));
    if (!header) return { fields: [], batches: (async function* () {})() };
    const columns = new Columns(header, name);
    return { fields: columns.fields, batches: readBody(runFrom(start, header.bodyLine), runs, columns) };
  } catch (error) {
    await runs.return(undefined);
    throw error;
  }
}

async function readStart(runs: AsyncGenerator<LineRun>, name: string): Promise<LineRun> {
  let text = "";
  for (let filled = 0; filled <= SAMPLE_LINES;) {
    const next = await runs.next();
    if (next.done) break;
    if (text.length > LIMITS.textBytes) throw tooLong(name, next.value.line);
    text += next.value.text;
    filled += next.value.lines.filter((line) => line.trim() !== "").length;
  }
  return lineRun(text, 1);
}

async function* readBody(start: LineRun, runs: AsyncGenerator<LineRun>, columns: Columns): AsyncGenerator<Row[]> {
  const { header, name } = columns;
  /** The start of a row whose quote is not closed yet. */
  let open: { text: string; line: number; retryAt: number } | undefined;
  const take = (run: LineRun): Row[] => {
    const { rows, openFrom } = splitCells(run, header.delimiter);
    open = undefined;
    if (openFrom !== undefined) {
      const { text } = runFrom(run, openFrom);
      if (Buffer.byteLength(text) > LIMITS.textBytes) throw tooLong(name, openFrom);
      // Trying again only at twice the length keeps the time linear in a very long cell.
      open = { text, line: openFrom, retryAt: Math.min(text.length * 2, LIMITS.textBytes + 1) };
    }
    return rows.filter((row) => columns.holdsData(row)).map((row) => new DelimitedRow(row, columns));
  };

  try {
    yield take(start);
    for await (const run of runs) {
      if (open) open.text += run.text;
      if (!open) yield take(run);
      else if (open.text.length >= open.retryAt) yield take(lineRun(open.text, open.line));
    }
    if (open) yield take(lineRun(open.text, open.line));
    if (open)
      throw inputError(name, open.line, 'a quote opens here and is never closed. Write a quote in a cell as "".');
  } finally {
    await runs.return(undefined);
  }
}

class Columns {
  readonly header: Header;
  readonly name: string;
  readonly fields: string[];
  private readonly width: number;
  private readonly positions = new Map<string, number>();

  constructor(header: Header, name: string) {
    this.header = header;
    this.name = name;
    this.fields = header.names.filter(Boolean);
    this.width = header.names.findLastIndex(Boolean) + 1;
    header.names.forEach((field, i) => {
      const key = fieldKey(field);
      this.positions.set(key, this.positions.has(key) ? REPEATED : i);
    });
  }

  position(key: string): number | undefined {
    const position = this.positions.get(key);
    if (position !== REPEATED) return position;
    throw inputError(this.name, this.header.line, `more than one column is named "${key}". Rename the others.`);
  }

  /** False for a blank row and for the header again, as in joined files. Throws if cells may have shifted. */
  holdsData({ cells, line, misquoted }: CellRow): boolean {
    const { names } = this.header;
    if (misquoted) {
      throw inputError(
        this.name,
        line,
        'the quotes do not pair up. Quote the whole cell, and write a quote in it as "".',
      );
    }
    if (!cells.some(Boolean)) return false;
    if (cells.length < this.width || (cells.length > names.length && cells.slice(this.width).some(Boolean))) {
      const fix =
        cells.length < this.width
          ? "Add the empty cells, or put quotes around a cell that holds a line break."
          : `Put quotes around a cell that holds ${JSON.stringify(this.header.delimiter)}.`;
      const count = `${cells.length} ${cells.length === 1 ? "cell" : "cells"}`;
      throw inputError(
        this.name,
        line,
        `the row has ${count}, but the header on line ${this.header.line} has ${this.width}. ${fix}`,
      );
    }
    return this.width === 1 || cells.some((cell, i) => cell !== (names[i] ?? ""));
  }
}

class DelimitedRow implements Row {
  readonly line: number;
  private readonly cells: string[];
  private readonly columns: Columns;

  constructor(row: CellRow, columns: Columns) {
    this.line = row.line;
    this.cells = row.cells;
    this.columns = columns;
  }

  get fields(): readonly string[] {
    return this.columns.fields;
  }

  get(key: string): string | undefined {
    const position = this.columns.position(key);
    return position === undefined ? undefined : this.cells[position];
  }
}
