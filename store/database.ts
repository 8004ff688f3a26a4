import type Sqlite from "better-sqlite3";
import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, MasreadError, newerFormat } from "../errors.ts";
import { connect } from "./sqlite.ts";

type Value = string | number | Uint8Array | null;

/** Longer than any transaction of ours, an index rebuild aside. */
const BUSY_TIMEOUT_MS = 120_000;

export function sqliteVersion(): string {
  const connection = connect(":memory:");
  const version = connection.prepare("SELECT sqlite_version()").pluck().get() as string;
  connection.close();
  return version;
}

/** One SQLite connection: durable commits, overwritten deletions, and statements prepared once. */
export class Database {
  readonly #connection: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement<Value[]>>();
  readonly #afterCommit: (() => void)[] = [];
  readonly #inode: bigint | undefined;

  /** `format` is the highest `user_version` that the caller understands. A higher one is refused before any write. */
  constructor(path: string, format: number) {
    this.#connection = connect(path, { timeout: BUSY_TIMEOUT_MS });
    this.#inode = this.#inodeAtPath;
    try {
      const found = this.format;
      if (found > format) throw newerFormat(path, found);
      this.#useWriteAheadLog();
      this.exec("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -48000");
      // On macOS, a plain fsync leaves the data in the drive's cache. Node's own flush does this already.
      this.exec("PRAGMA fullfsync = ON; PRAGMA cell_size_check = ON");
    } catch (error) {
      this.close();
      // Even a read writes beside the database. SQLite does not say which folder refuses that, and this does.
      if (/^SQLITE_(READONLY|CANTOPEN)/.test(codeOf(error) ?? "")) accessSync(dirname(path), constants.W_OK);
      throw error;
    }
  }

  /** Processes that switch a new database to WAL together get SQLITE_BUSY at once, whatever the timeout. */
  #useWriteAheadLog(): void {
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
      try {
        return this.exec("PRAGMA journal_mode = WAL");
      } catch (error) {
        if (!codeOf(error)?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1 + 10 * Math.random());
      }
    }
  }

  get format(): number {
    return this.value<number>("PRAGMA user_version") ?? 0;
  }

  get #inodeAtPath(): bigint | undefined {
    return statSync(this.#connection.name, { bigint: true, throwIfNoEntry: false })?.ino;
  }

  /** Whether its file has been moved away or deleted. */
  get displaced(): boolean {
    return this.#inodeAtPath !== this.#inode;
  }

  /** The folder then belongs to another database, and nothing in it may be judged by this one. */
  refuseIfDisplaced(): void {
    if (this.displaced) {
      throw new MasreadError("FAILED", "A join or a repair has replaced the store during this write. Write it again.");
    }
  }

  /** Differs after any commit, by this connection or another. */
  get revision(): string {
    return `${this.#inode} ${this.value<number>("PRAGMA data_version")} ${this.value<number>("SELECT total_changes()")}`;
  }

  get bytes(): number {
    return this.value<number>("PRAGMA page_count")! * this.value<number>("PRAGMA page_size")!;
  }

  #statement(sql: string): Sqlite.Statement<Value[]> {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#statement(sql).run(...values).changes;
  }

  row<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.#statement(sql)
      .pluck(false)
      .get(...values) as Row | undefined;
  }

  rows<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#statement(sql)
      .pluck(false)
      .all(...values) as Row[];
  }

  value<Column>(sql: string, ...values: Value[]): Column | undefined {
    return (this.#statement(sql)
      .pluck()
      .get(...values) ?? undefined) as Column | undefined;
  }

  values<Column>(sql: string, ...values: Value[]): Column[] {
    return this.#statement(sql)
      .pluck()
      .all(...values) as Column[];
  }

  /** One row at a time, as an array. The connection can do nothing else until the last. */
  each(sql: string): Iterable<unknown[]> {
    return this.#connection.prepare<[], unknown[]>(sql).raw().iterate();
  }

  /** Runs `work` under the write lock, all or nothing. Inside another `write` it joins that one. */
  write<Result>(work: () => Result): Result {
    if (this.#connection.inTransaction) return work();
    try {
      const result = this.#connection.transaction(work).immediate();
      for (const step of this.#afterCommit.splice(0)) step();
      return result;
    } finally {
      this.#afterCommit.length = 0;
    }
  }

  /** Within `write`: runs `step` once the outermost one has committed, and never if it fails. */
  afterCommit(step: () => void): void {
    this.#afterCommit.push(step);
  }

  /** Runs `work` on one snapshot, whatever other processes commit meanwhile. */
  read<Result>(work: () => Result): Result {
    return this.#connection.inTransaction ? work() : this.#connection.transaction(work).deferred();
  }

  /** Empties the write-ahead log, which still holds the old images of overwritten pages. */
  scrub(): void {
    if (this.value<number>("PRAGMA wal_checkpoint(TRUNCATE)")) {
      throw new MasreadError("FAILED", "Another process keeps deleted data in the database's log. Purge again later.");
    }
  }

  close(): void {
    this.#connection.close();
  }
}
