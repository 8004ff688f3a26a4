import { CsvError, parse } from "csv-parse/sync";
import { TABLE_LIMITS } from "../../limits.ts";
import { LINE_END, type LineRun } from "./lines.ts";

export interface CellRow {
  line: number;
  cells: string[];
  /** Its quotes do not pair up, so the cells may not be the ones that were meant. */
  misquoted: boolean;
}

interface SplitRun {
  rows: CellRow[];
  /** The line of a last row whose quote is still open. That row is not in `rows`. */
  openFrom?: number;
}

/** The delimiter of a table with one column. Text never holds it. */
export const NO_DELIMITER = "\0";

/** Splitting stops here, since millions of empty cells take far more memory than their text. */
const MOST_CELLS = TABLE_LIMITS.columns + 1;

/** Splits lines into rows of trimmed cells, blank rows too. */
export function splitCells(run: LineRun, delimiter: string): SplitRun {
  if (run.text.includes('"')) return splitQuoted(run, delimiter);
  // Without quotes there is nothing to parse, and this is several times faster.
  return { rows: run.lines.map((text, i) => ({ line: run.line + i, cells: cut(text, delimiter), misquoted: false })) };
}

/**
 * Where each cell starts and ends, `width` pairs a line, so that only the cells that are asked for become strings.
 * There is no result unless every line is empty or a row of that width whose quotes only enclose whole cells.
 */
export function locateCells(run: LineRun, delimiter: string, width: number): Int32Array | undefined {
  const { text, count } = run;
  // A run that is too short for its rows must not have room made for them.
  if (!run.isRegular || count * width > 2 * text.length) return undefined;
  const bounds = new Int32Array(2 * width * count);
  const next = (mark: string, from: number): number => {
    const at = text.indexOf(mark, from);
    return at < 0 ? text.length : at;
  };
  // The next of each is kept until it is passed, so that no stretch of the text is searched twice.
  let quote = next('"', 0);
  let boundary = -1;
  for (let at = 0, start = 0; start < text.length;) {
    const feed = text.indexOf("\n", start);
    const lineEnd = text[feed - 1] === "\r" ? feed - 1 : feed;
    const rowEnd = at + 2 * width;
    if (lineEnd === start) at = rowEnd;
    for (; at < rowEnd; at += 2) {
      const quoted = quote === start;
      const from = quoted ? next('"', start + 1) + 1 : start;
      if (quoted) quote = next('"', from);
      if (boundary < from) boundary = next(delimiter, from);
      const end = boundary < lineEnd ? boundary : lineEnd;
      if ((quoted ? end !== from : quote < end) || (end === lineEnd) !== (at + 2 === rowEnd)) return undefined;
      bounds[at] = quoted ? start + 1 : start;
      bounds[at + 1] = quoted ? end - 1 : end;
      start = end + 1;
    }
    start = feed + 1;
  }
  return bounds;
}

function cut(text: string, delimiter: string): string[] {
  const cells: string[] = [];
  let start = 0;
  for (
    let end = text.indexOf(delimiter);
    end >= 0 && cells.length + 1 < MOST_CELLS;
    end = text.indexOf(delimiter, start)
  ) {
    cells.push(text.slice(start, end).trim());
    start = end + 1;
  }
  cells.push(text.slice(start).trim());
  return cells;
}

function splitQuoted(run: LineRun, delimiter: string): SplitRun {
  const options = {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    ignore_last_delimiters: MOST_CELLS,
    ltrim: true,
    relax_column_count: true,
    relax_quotes: true,
  };
  let records: string[][];
  let open = false;
  try {
    records = parse(run.text, options);
  } catch (error) {
    if (!(error instanceof CsvError && error.code === "CSV_QUOTE_NOT_CLOSED")) throw error;
    records = parse(`${run.text}\n"`, options).slice(0, -1);
    open = true;
  }

  // The parser's own line count takes a quoted CRLF for two lines.
  let next = 0;
  const rows = records.map((record): CellRow => {
    const start = next++;
    for (const cell of record) if (LINE_END.test(cell)) next += cell.split(LINE_END).length - 1;
    const row: CellRow = { line: run.line + start, cells: [], misquoted: false };
    for (const cell of record) {
      const loose = cell.startsWith('"') && !isQuotedIn(run.lines.slice(start, next), cell);
      const padded = loose ? /^"(.*)"[ \t]+$/s.exec(cell)?.[1] : undefined;
      // `"Hi" she said` is taken as it stands, unless its first quote swallowed a boundary.
      if (loose && padded === undefined) {
        row.misquoted ||= cell.includes(delimiter) || LINE_END.test(cell) || cell.includes('\\"');
      }
      row.cells.push((padded ?? cell).trim());
    }
    return row;
  });
  return open ? { rows, openFrom: run.line + next } : { rows };
}

/** With `relax_quotes`, a cell that goes on after its closing quote keeps its opening one. This tells it from `"""`. */
function isQuotedIn(lines: string[], cell: string): boolean {
  return lines.join("\n").includes(`"${cell.replaceAll('"', '""').split(LINE_END).join("\n")}"`);
}
