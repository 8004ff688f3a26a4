import { LIMITS } from "../../limits.ts";
import { splitCells } from "./cells.ts";
import { Columns } from "./columns.ts";
import { findHeader, SAMPLE_LINES } from "./header.ts";
import { LineRun, runFrom } from "./lines.ts";
import { fieldKey, type ReadOptions, type Row, type Table } from "./row.ts";
import { tooLong } from "./text.ts";

/** Reads CSV, TSV and their like. */
export async function readDelimited(
  runs: AsyncGenerator<LineRun>,
  { name, expect = [], onBadLine }: ReadOptions,
): Promise<Table> {
  try {
    const start = await readStart(runs, name);
    const header = findHeader(start, name, new Set(expect.map(fieldKey)));
    if (!header) return { fields: [], batches: (async function* () {})() };
    const columns = new Columns(header, name, onBadLine);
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
  return new LineRun(text, 1);
}

async function* readBody(start: LineRun, runs: AsyncGenerator<LineRun>, columns: Columns): AsyncGenerator<Row[]> {
  const { header, name } = columns;
  /** The start of a row whose quote is not closed yet. */
  let open: { text: string; line: number; retryAt: number } | undefined;
  const take = (run: LineRun): Row[] => {
    open = undefined;
    const plain = columns.plainRows(run);
    if (plain) return plain;
    const { rows, openFrom } = splitCells(run, header.delimiter);
    if (openFrom !== undefined) {
      const { text } = runFrom(run, openFrom);
      if (Buffer.byteLength(text) > LIMITS.textBytes) throw tooLong(name, openFrom);
      // Trying again only at twice the length keeps the time linear in a very long cell.
      open = { text, line: openFrom, retryAt: Math.min(text.length * 2, LIMITS.textBytes + 1) };
    }
    return columns.rows(rows, run.isEnded || openFrom !== undefined ? undefined : rows.at(-1));
  };

  try {
    yield take(start);
    for await (const run of runs) {
      if (open) open.text += run.text;
      if (!open) yield take(run);
      else if (open.text.length >= open.retryAt) yield take(new LineRun(open.text, open.line));
    }
    if (open) yield take(new LineRun(open.text, open.line));
    if (open) {
      const problem = 'a quote opens here and is never closed. Write a quote in a cell as "".';
      columns.refuse(open.line, problem, new LineRun(open.text, open.line).count > 1);
    }
  } finally {
    await runs.return(undefined);
  }
}
