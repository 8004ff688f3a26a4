/** A cell such as 01/02/2024 or 1,234 has two readings. The input's other cells show which one is meant. */
import type { Row } from "./row.ts";

/** Thrown by a column that must see the rows below before it can read a cell. It is shown those, and tries again. */
export class LookAhead extends Error {
  readonly columns: Column<string>[];

  constructor(columns: Column<string>[]) {
    super("A column must look ahead.");
    this.columns = columns;
  }
}

export interface ColumnOptions<Way extends string> {
  cellOf: (row: Row) => string;
  /** The input's columns of the same kind. A new column joins them. */
  peers: Column<Way>[];
}

export abstract class Column<Way extends string> {
  /** The ways of writing that its cells have shown. */
  readonly shown = new Set<Way>();
  readonly cellOf: (row: Row) => string;
  hasLookedAhead = false;
  private readonly peers: Column<Way>[];

  constructor({ cellOf, peers }: ColumnOptions<Way>) {
    this.cellOf = cellOf;
    (this.peers = peers).push(this);
  }

  /** Notes what a cell shows, without reading it. */
  abstract glance(text: string): void;

  /** The ways that this column shows or, if none, that its peers do. */
  protected evidence(): Way[] {
    if (this.shown.size > 0) return [...this.shown];
    if (!this.hasLookedAhead) throw new LookAhead(this.peers);
    return [...new Set(this.peers.flatMap(({ shown }) => [...shown]))];
  }
}

/** All columns look at once, and only until each has seen a sign, so an input is read at most once more for them. */
export async function lookAhead(
  columns: Column<string>[],
  batches: AsyncIterable<{ rows: Row[] }> | { rows: Row[] }[],
): Promise<void> {
  let waiting = columns;
  for await (const { rows } of batches) {
    for (const column of waiting) for (const row of rows) column.glance(column.cellOf(row));
    waiting = waiting.filter(({ shown }) => shown.size === 0);
    if (waiting.length === 0) break;
  }
  for (const column of columns) column.hasLookedAhead = true;
}
