import { Pool, TypeOverrides, types } from "pg";
import type { PoolClient } from "pg";
import { codeOf, MasreadError, messageOf, newerFormat } from "../../errors.ts";
import { pagesOf } from "../../store/index.ts";
import { RELAY_FORMAT, SCHEMA } from "./sql.ts";
import type { Sql, Statements, Value } from "./sql.ts";

/** A statement may have 65,535 parameters. */
const ROWS_PER_INSERT = 5000;
const CONNECT_MS = 10_000;
/** A relay that froze, or was cut off, must not keep a store's lock from the others. */
const BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'";

function statementsOn(client: Pool | PoolClient): Statements {
  const query = async <Row>(sql: string, ...values: (Value | string[])[]): Promise<Row[]> => {
    let place = 0;
    const numbered = sql.replaceAll("?", () => `$${++place}`);
    return (await client.query(numbered, values)).rows;
  };
  return {
    query,
    async insert(table, rows) {
      for (const page of pagesOf(rows, ROWS_PER_INSERT)) {
        const tuples = page.map((row) => `(${row.map(() => "?").join()})`).join();
        await query(`INSERT INTO ${table} VALUES ${tuples} ON CONFLICT DO NOTHING`, ...page.flat());
      }
    },
  };
}

export async function openPostgres(url: string, onError: (error: Error) => void): Promise<Sql> {
  const parsers = new TypeOverrides();
  parsers.setTypeParser(types.builtins.INT8, Number);
  const pool = new Pool({
    connectionString: url,
    types: parsers,
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
  });
  // A connection that breaks between queries emits an error, which would end the process if nobody listened.
  pool.on("error", onError).on("connect", (client) => client.on("error", () => undefined));

  const transaction = async <Result>(work: (sql: Statements) => Promise<Result>): Promise<Result> => {
    const client = await pool.connect();
    try {
      await client.query(BEGIN);
      const result = await work(statementsOn(client));
      await client.query("COMMIT");
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, whatever state it is in.
      client.release(true);
      throw error;
    }
  };
  try {
    await transaction(prepare);
  } catch (cause) {
    await pool.end();
    if (cause instanceof MasreadError) throw cause;
    const why = messageOf(cause) || codeOf(cause);
    throw new MasreadError("FAILED", `Cannot use PostgreSQL (${why}). Check --postgres.`, { cause });
  }
  return { ...statementsOn(pool), transaction, scrub: () => Promise.resolve(), close: () => pool.end() };
}

async function prepare(sql: Statements): Promise<void> {
  // Of several relays that start together, one makes the tables.
  await sql.query("SELECT pg_advisory_xact_lock(hashtext('masread'))");
  await sql.query("CREATE TABLE IF NOT EXISTS masread (format BIGINT NOT NULL)");
  const [found] = await sql.query<{ format: number }>("SELECT format FROM masread");
  if (!found) await sql.query(`${SCHEMA} INSERT INTO masread VALUES (${RELAY_FORMAT})`);
  else if (found.format > RELAY_FORMAT) throw newerFormat("The database", found.format);
}
