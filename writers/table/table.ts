import type { MasreadError } from "../../errors.ts";
import { type DateOrder, resolveZone } from "../time.ts";
import { inputError, placed } from "./faults.ts";
import { nameOf, sizeOf, type Source } from "./input.ts";
import { SAMPLE } from "./lines.ts";
import { LookAhead, lookAhead } from "./notation.ts";
import { type DecimalMark, NumberColumn, type NumberColumnOptions } from "./numbers.ts";
import { fieldKey, type Row } from "./row.ts";
import { type Batch, readRows, type RowOptions } from "./rows.ts";
import { TimeColumn } from "./times.ts";

export interface NotationOptions {
  /** How to read 01/02/2024. Default: as the other dates show. */
  dateOrder?: DateOrder;
  /** How to read 1,234 and 1.234. Default: as the other numbers show. */
  decimal?: DecimalMark;
}

interface TableOptions extends RowOptions, NotationOptions {
  /** The zone of times that name none. Default: this machine's. */
  tz?: string;
}

const NAMES_TO_LIST = 40;
const NAME_LENGTH = 60;

/**
 * Called once the first rows are there, unless the input is blank. It returns what is to be done with each row. That must
 * read a row's times and numbers before it changes anything, since it may get the row again. Its errors get the row's place.
 */
type Begin = (table: Table) => (row: Row) => void;

export async function readTable(source: Source, options: TableOptions, begin: Begin): Promise<void> {
  for await (const _ of streamTable(source, options, begin));
}

/** Pauses after each batch of rows, for the caller to pass on what it has made of them. */
export async function* streamTable(source: Source, options: TableOptions, begin: Begin): AsyncGenerator<void> {
  const name = nameOf(source);
  const tz = options.tz && resolveZone(options.tz);
  let onRow: ((row: Row) => void) | undefined;
  let before = 0;
  for await (const batch of readRows(source, options)) {
    const { rows } = batch;
    onRow ??= begin(new Table(name, batch, { ...options, tz }));
    for (let i = 0; i < rows.length;) {
      try {
        for (; i < rows.length; i++) onRow(rows[i]!);
      } catch (error) {
        const { line } = rows[i]!;
        if (!(error instanceof LookAhead)) throw placed(error, line ? name : `${name}, record ${before + i + 1}`, line);
        const quietly = { onProgress: undefined, onBytes: undefined, onBadLine: options.onBadLine && (() => {}) };
        const isLive = (await sizeOf(source)) === undefined;
        await lookAhead(error.columns, isLive ? [batch] : readRows(source, { ...options, ...quietly }));
      }
    }
    before += rows.length;
    yield;
  }
}

/** What the start of an input shows, and the readers of its columns. */
export class Table {
  readonly name: string;
  /** The first rows. */
  readonly sample: readonly Row[];
  /** The header's names or, in JSON, all that the sample has. */
  readonly fields: readonly string[];
  /** JSON records each have their own fields, and a rare one may first come late. */
  readonly isJson: boolean;
  /** Its cells are text, as a spreadsheet shows them. */
  readonly sheet: Batch["sheet"];
  private readonly options: TableOptions;
  private readonly timeColumns: TimeColumn[] = [];
  private readonly numberColumns: NumberColumn[] = [];

  constructor(name: string, { fields, sheet, rows }: Batch, options: TableOptions) {
    this.name = name;
    this.sample = rows.slice(0, SAMPLE.rows);
    this.fields = fields ?? [...new Set(this.sample.flatMap((row) => row.fields))];
    this.isJson = !fields;
    this.sheet = sheet;
    this.options = options;
  }

  times(cellOf: (row: Row) => string, hasOption = true): TimeColumn {
    const { tz: zone, dateOrder: order } = this.options;
    return new TimeColumn({ cellOf, peers: this.timeColumns, zone, order, hasOption });
  }

  numbers(cellOf: (row: Row) => string, holds: NumberColumnOptions["holds"]): NumberColumn {
    return new NumberColumn({
      cellOf,
      peers: this.numberColumns,
      mark: this.options.decimal,
      sheet: this.sheet,
      holds,
    });
  }

  /** The error for a field that is not there. It lists those that are. */
  lacks(problem: string, fix: string): MasreadError {
    const names = new Set<string>();
    const list = (name: string, value: unknown): void => {
      if (names.size > NAMES_TO_LIST) return;
      const isRecord = typeof value === "object" && value !== null && !Array.isArray(value);
      if (!isRecord || name.length > NAME_LENGTH) names.add(JSON.stringify(name.slice(0, NAME_LENGTH)));
      else for (const [inner, nested] of Object.entries(value)) list(`${name}.${inner}`, nested);
    };
    if (!this.isJson) for (const name of this.fields) list(name, "");
    else for (const row of this.sample) for (const name of row.fields) list(name, row.get(fieldKey(name)));
    const listed = [...names].fill("...", NAMES_TO_LIST).join(", ") || "none";
    return inputError(this.name, undefined, `${problem} Its fields are ${listed}. ${fix}`);
  }
}
