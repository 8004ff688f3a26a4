import { type CellRow, locateCells } from "./cells.ts";
import { inputError } from "./faults.ts";
import type { Header } from "./header.ts";
import { LINE_END, type LineRun } from "./lines.ts";
import { fieldKey, type ParseOptions, type Row } from "./row.ts";

/** Stands for the position of a name that several columns have. */
const REPEATED = -1;
/** pandas and R save a table's index, often its dates, under no name. This is what pandas calls it. */
const INDEX_NAME = "Unnamed: 0";
/** A cell of the line that Markdown and SQL tools draw under a header. */
const RULE = /^(?::?-+:?)?$/;

/** Checks rows of cells against the header, and finds their cells by name. */
export class Columns {
  readonly header: Header;
  readonly fields: string[];
  private readonly width: number;
  private readonly positions = new Map<string, number>();
  private readonly names: Set<string>;
  /** The first characters of a header and of a rule. */
  private readonly leads = new Uint8Array(0x80);
  private readonly options: ParseOptions;

  constructor(header: Header, options: ParseOptions) {
    this.header = header;
    this.options = options;
    const fields = header.names.with(0, header.names[0] || INDEX_NAME);
    this.fields = fields.filter(Boolean);
    this.names = new Set(header.names);
    for (const name of [...this.names, "-", ":"]) this.leads[name.charCodeAt(0)] = 1;
    this.width = header.names.findLastIndex(Boolean) + 1;
    fields.forEach((field, i) => {
      const key = fieldKey(field);
      this.positions.set(key, this.positions.has(key) ? REPEATED : i);
    });
  }

  position(key: string): number | undefined {
    const position = this.positions.get(key);
    if (position !== REPEATED) return position;
    throw inputError(this.options.name, this.header.line, `more than one column is named "${key}". Rename the others.`);
  }

  rows(rows: CellRow[], unended: CellRow | undefined): Row[] {
    return rows.filter((row) => this.holdsData(row)).map((row) => new SplitRow(row, this, row === unended));
  }

  /** The fast way, for a run in which nothing is irregular. */
  plainRows(run: LineRun): Row[] | undefined {
    const { delimiter, names } = this.header;
    const bounds = locateCells(run, delimiter, names.length);
    if (!bounds) return undefined;
    const rows: Row[] = [];
    for (let i = 0; i < run.count; i++) {
      const row = new LocatedRow(run.line + i, run.text, bounds, 2 * names.length * i, this);
      // Nearly always the first cell shows that a row is not blank, a rule or a header.
      const start = bounds[2 * names.length * i] ?? 0;
      const lead = start === bounds[2 * names.length * i + 1] ? 0 : run.text.charCodeAt(start);
      const plainly = lead > 0x20 && lead < 0x7f && !this.leads[lead];
      if (plainly || !this.mayStartOther(row.cell(0)) || this.holdsData(row.split())) rows.push(row);
    }
    return rows;
  }

  /** A fault that has swallowed further lines is never passed over as one bad line. */
  refuse(line: number, problem: string, spansLines = false): false {
    if (spansLines) throw inputError(this.options.name, line, problem);
    this.options.onBadLine(line, problem);
    return false;
  }

  private mayStartOther(cell: string): boolean {
    return this.names.has(cell) || RULE.test(cell);
  }

  /** False for a blank row, a rule, and the header again, as in joined files. Refuses a row whose cells may have shifted. */
  private holdsData({ cells, line, misquoted }: CellRow): boolean {
    const { names, delimiter } = this.header;
    const refuse = (problem: string): false =>
      this.refuse(
        line,
        problem,
        cells.some((cell) => LINE_END.test(cell)),
      );
    if (misquoted) return refuse('the quotes do not pair up. Quote the whole cell, and write a quote in it as "".');
    if (!cells.some(Boolean)) return false;
    if (cells.length < this.width || (cells.length > names.length && cells.slice(this.width).some(Boolean))) {
      const fix =
        cells.length < this.width
          ? "Add the empty cells, or put quotes around a cell that holds a line break."
          : `Put quotes around a cell that holds ${JSON.stringify(delimiter)}.`;
      const count = `${cells.length} ${cells.length === 1 ? "cell" : "cells"}`;
      return refuse(`the row has ${count}, but the header on line ${this.header.line} has ${this.width}. ${fix}`);
    }
    if (this.width === 1 || !this.mayStartOther(cells[0]!)) return true;
    if (cells.every((cell) => RULE.test(cell))) return !cells.some((cell) => cell.includes("---"));
    if (cells.every((cell, i) => cell === (names[i] ?? ""))) return false;
    if (cells.every((cell) => this.names.has(cell)) && new Set(cells).size === this.names.size) {
      throw inputError(
        this.options.name,
        line,
        "a second header has the columns in another order. Save each table by itself.",
      );
    }
    return true;
  }
}

class SplitRow implements Row {
  readonly line: number;
  private readonly cells: string[];
  private readonly columns: Columns;
  readonly mayBeCut: Row["mayBeCut"];

  constructor(row: CellRow, columns: Columns, unended: boolean) {
    this.line = row.line;
    this.cells = row.cells;
    this.columns = columns;
    this.mayBeCut = unended ? (key) => columns.position(key) === row.cells.length - 1 : undefined;
  }

  get fields(): readonly string[] {
    return this.columns.fields;
  }

  get(key: string): string | undefined {
    const position = this.columns.position(key);
    return position === undefined ? undefined : this.cells[position];
  }
}

class LocatedRow implements Row {
  readonly line: number;
  private readonly text: string;
  private readonly bounds: Int32Array;
  private readonly offset: number;
  private readonly columns: Columns;

  constructor(line: number, text: string, bounds: Int32Array, offset: number, columns: Columns) {
    this.line = line;
    this.text = text;
    this.bounds = bounds;
    this.offset = offset;
    this.columns = columns;
  }

  get fields(): readonly string[] {
    return this.columns.fields;
  }

  get(key: string): string | undefined {
    const position = this.columns.position(key);
    return position === undefined ? undefined : this.cell(position);
  }

  cell(position: number): string {
    const at = this.offset + 2 * position;
    return this.text.slice(this.bounds[at], this.bounds[at + 1]).trim();
  }

  split(): CellRow {
    return { line: this.line, cells: this.columns.header.names.map((_, i) => this.cell(i)), misquoted: false };
  }
}
