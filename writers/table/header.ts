import { TABLE_LIMITS } from "../../limits.ts";
import { type CellRow, NO_DELIMITER, splitCells } from "./cells.ts";
import { inputError, pastLimit } from "./faults.ts";
import { LineRun, runFrom, SAMPLE } from "./lines.ts";
import { fieldKey, type ParseOptions } from "./row.ts";

export interface Header {
  delimiter: string;
  names: string[];
  line: number;
  /** The first line after the header. */
  bodyLine: number;
}

interface Reading extends Header {
  /** Whether the header has a field that the caller expects. */
  expected: boolean;
  /** From the header on: the rows that are as wide as it, less those that are not. */
  support: number;
}

/** They tell a header from the title rows above it, where the caller expects no field by name. */
const USUAL_KEYS = ["time", "timestamp", "date", "datetime", "value"];
const DELIMITERS = [",", ";", "\t", "|"];
const NUMERIC = /^[-\d]/;
const SEPARATOR_LINE = /^"?sep=([^"])"?[,;\t ]*$/i;

/** Finds the delimiter and the header in a table's first lines. */
export function findHeader(start: LineRun, { name, expect = [] }: ParseOptions): Header {
  const first = start.lines.findIndex((line) => line.trim() !== "");
  const declared = SEPARATOR_LINE.exec(start.lines[first] ?? "")?.[1];
  const { lines, line } = runFrom(start, start.line + first + (declared ? 1 : 0));
  let room = SAMPLE.bytes;
  const fitting = lines.slice(0, SAMPLE.rows).filter(({ length }, i) => (room -= length) > 0 || i === 0);
  const sample = new LineRun(fitting.join("\n"), line);
  const expectedKeys = new Set(expect.length > 0 ? expect.map(fieldKey) : USUAL_KEYS);

  const [best, second] = (declared ? [declared, NO_DELIMITER] : [...DELIMITERS, NO_DELIMITER])
    .flatMap((delimiter) => readWith(sample, delimiter, expectedKeys) ?? [])
    .sort(compare);
  if (!best) throw inputError(name, line, "there is no header. Put the names of the columns in the first row.");
  if (best.names.length > TABLE_LIMITS.columns) {
    throw pastLimit(name, best.line, TABLE_LIMITS.columns, "columns. Save only those that are needed.");
  }
  if (second && compare(best, second) === 0) {
    const choices = [best, second].map(({ delimiter }) => JSON.stringify(delimiter)).join(" or by ");
    const fix = `Say which in a first line, such as sep=${best.delimiter}`;
    throw inputError(name, best.line, `the columns may be separated by ${choices}. ${fix}`);
  }
  return best;
}

function compare(a: Reading, b: Reading): number {
  return (
    Number(b.expected) - Number(a.expected) ||
    Number(a.delimiter === NO_DELIMITER) - Number(b.delimiter === NO_DELIMITER) ||
    b.support - a.support ||
    a.line - b.line ||
    b.names.length - a.names.length
  );
}

function readWith(sample: LineRun, delimiter: string, expectedKeys: ReadonlySet<string>): Reading | undefined {
  const split = splitCells(sample, delimiter);
  const rows = split.rows.filter((row) => extent(row) > 0);
  const isExpected = (row: CellRow): boolean => row.cells.some((cell) => expectedKeys.has(fieldKey(cell)));
  const usual = mostFrequent(rows.map(extent));
  const fillsTable = (row: CellRow): boolean =>
    extent(row) >= usual && row.cells.filter(Boolean).length >= usual / 2 && !isComment(row, rows);

  // A title is narrower than the table, or a blank row sets it off, or the numbers start only below the header.
  // Any other row above the header would be lost data.
  const candidates = rows.filter((row) => row.cells.some((cell) => /\p{L}/u.test(cell)));
  const firstFull = rows.find(fillsTable);
  const mayBeHeader = (row: CellRow): boolean =>
    !firstFull ||
    row.line <= firstFull.line ||
    rows[rows.indexOf(row) - 1]?.line !== row.line - 1 ||
    headsNumbers(row, rows);
  const named = candidates.filter((row) => isExpected(row) && mayBeHeader(row));
  const header = named.find(fillsTable) ?? named[0] ?? candidates.find((row) => row === firstFull);
  if (!header || (header.cells.length < 2 && delimiter !== NO_DELIMITER)) return undefined;

  const below = rows.slice(rows.indexOf(header));
  const support = below.reduce((sum, row) => sum + (row.cells.length === header.cells.length ? 1 : -1), 0);
  const expected = named.length > 0;
  if (!expected && support <= 0 && header !== rows[0]) return undefined;
  const next = split.rows[split.rows.indexOf(header) + 1];
  const bodyLine = next?.line ?? split.openFrom ?? sample.line + sample.lines.length;
  return { delimiter, names: header.cells, line: header.line, bodyLine, expected, support };
}

/** Whether the row is all words, and under one of them most cells are numbers or dates. */
function headsNumbers(row: CellRow, rows: CellRow[]): boolean {
  const below = rows.slice(rows.indexOf(row) + 1);
  const heads = (cell: string, i: number): boolean =>
    cell !== "" && 2 * below.filter(({ cells }) => NUMERIC.test(cells[i] ?? "")).length > below.length;
  return !row.cells.some((cell) => NUMERIC.test(cell)) && row.cells.some(heads);
}

/** A row that starts with "#" is a header, as in "#,name", only if no row of words follows it. */
function isComment(row: CellRow, rows: CellRow[]): boolean {
  const next = rows[rows.indexOf(row) + 1];
  return /^# ?\S/.test(row.cells[0] ?? "") && next !== undefined && next.cells.every((cell) => !NUMERIC.test(cell));
}

/** The row's width without the empty cells that a spreadsheet pads it with. */
function extent(row: CellRow): number {
  return row.cells.findLastIndex(Boolean) + 1;
}

/** The greatest of them, if several are as frequent. */
function mostFrequent(values: number[]): number {
  const count = (value: number): number => values.filter((other) => other === value).length;
  return [...new Set(values)].sort((a, b) => count(b) - count(a) || b - a)[0] ?? 0;
}
