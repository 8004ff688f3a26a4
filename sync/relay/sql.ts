/** The little that the relay needs of a database, so that SQLite and PostgreSQL run the same statements. */
import type { Tally } from "../../store/index.ts";

export const RELAY_FORMAT = 1;

export type Value = string | number | Uint8Array | null;

export interface Statements {
  /** Placeholders are `?`. An array binds to `= ANY(?)`. */
  query<Row = never>(sql: string, ...values: (Value | string[])[]): Promise<Row[]>;
  /** Skips the rows whose key is there already. */
  insert(table: string, rows: Value[][]): Promise<void>;
}

export interface Sql extends Statements {
  /** All or nothing, and durable when it returns. */
  transaction<Result>(work: (sql: Statements) => Promise<Result>): Promise<Result>;
  /** Erases deleted rows from the engine's files, as far as a client can. */
  scrub(): Promise<void>;
  close(): Promise<void>;
}

export const SCHEMA = `
  CREATE TABLE stores (
    id TEXT PRIMARY KEY, public_key BYTEA NOT NULL, count BIGINT NOT NULL, mix BYTEA NOT NULL, bytes BIGINT NOT NULL,
    uploads BIGINT NOT NULL);
  CREATE TABLE tokens (
    store TEXT, hash TEXT, lineage TEXT NOT NULL, role TEXT NOT NULL, name BYTEA NOT NULL, at BIGINT NOT NULL,
    PRIMARY KEY (store, hash));
  CREATE TABLE fragments (
    store TEXT, id TEXT, seq BIGINT NOT NULL, bytes BIGINT NOT NULL, header BYTEA NOT NULL, payload BYTEA,
    PRIMARY KEY (store, id));
  CREATE UNIQUE INDEX log ON fragments (store, seq, id);
  CREATE TABLE purged (store TEXT, id TEXT, purge TEXT NOT NULL, PRIMARY KEY (store, id));
  CREATE TABLE blocks (
    store TEXT, hash TEXT, fragment TEXT NOT NULL, size BIGINT NOT NULL, held BIGINT NOT NULL,
    PRIMARY KEY (store, hash));
  CREATE INDEX blocks_by_fragment ON blocks (store, fragment);
  CREATE TABLE doomed (store TEXT, hash TEXT, at BIGINT NOT NULL, PRIMARY KEY (store, hash));
`;

/**
 * Makes the transaction the store's only writer until it ends, and returns the tally of the store's log and the bytes
 * that it uses. A sequence would not do for the log: its values can commit out of order, and a reader would skip some.
 */
export async function lockStore(sql: Statements, store: string): Promise<Tally & { bytes: number }> {
  const text = "UPDATE stores SET count = count WHERE id = ? RETURNING count, mix, bytes";
  return (await sql.query<Tally & { bytes: number }>(text, store))[0]!;
}
