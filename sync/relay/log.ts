/** The fragments of each store, as an append-only log. Every fragment in it is whole, or has been purged. */
import { digestOfTally, tallied } from "../../store/index.ts";
import type { BlobHash, FragmentId, Header, Tally } from "../../store/index.ts";
import { BATCH_BYTES, bytesOf, PAGE_IDS } from "../protocol.ts";
import type { Parcel, ResponseOf } from "../protocol.ts";
import { checkQuota } from "./quota.ts";
import { lockStore } from "./sql.ts";
import type { Sql, Statements } from "./sql.ts";

/** How far past its quota a store may go by retracting and purging, which is how it gets back under. */
const RETRACTION_ALLOWANCE = 1.1;

export type CheckedParcel = Parcel & { names: Header };

export interface Head {
  id: string;
  seq: number;
  /** Counts the changes in which blocks the relay holds. */
  uploads: number;
}

interface Appended {
  added: number;
  /** Headers that came without their payload, and that no purge names. */
  incomplete: FragmentId[];
  /** The blocks to delete, if anything was purged. */
  doomed?: BlobHash[];
}

const idsOf = (rows: { id: FragmentId }[]): FragmentId[] => rows.map(({ id }) => id);

async function among(sql: Statements, table: string, store: string, ids: FragmentId[]): Promise<Set<FragmentId>> {
  return new Set(idsOf(await sql.query(`SELECT id FROM ${table} WHERE store = ? AND id = ANY(?)`, store, ids)));
}

export class Log {
  readonly #sql: Sql;
  readonly #quotaBytes: number;

  constructor(sql: Sql, quotaBytes: number) {
    this.#sql = sql;
    this.#quotaBytes = quotaBytes;
  }

  heads(stores: string[]): Promise<Head[]> {
    return this.#sql.query("SELECT id, count AS seq, uploads FROM stores WHERE id = ANY(?)", stores);
  }

  async page(store: string, after: number): Promise<ResponseOf<"log">> {
    const tally = (await this.#sql.query<Tally>("SELECT count, mix FROM stores WHERE id = ?", store))[0]!;
    // The log has no gaps, and never changes up to a head that has been read.
    const last = Math.min(tally.count, after + PAGE_IDS);
    const sql = "SELECT id FROM fragments WHERE store = ? AND seq > ? AND seq <= ? ORDER BY seq";
    const ids = last > after ? idsOf(await this.#sql.query(sql, store, after, last)) : [];
    return { ids, last, digest: last === tally.count ? digestOfTally(tally) : undefined };
  }

  async lacking(store: string, ids: FragmentId[]): Promise<FragmentId[]> {
    const held = await among(this.#sql, "fragments", store, ids);
    return ids.filter((id) => !held.has(id));
  }

  async get(store: string, ids: FragmentId[]): Promise<ResponseOf<"get">> {
    const sizeOf = async (wanted: FragmentId[]): Promise<Map<FragmentId, number>> => {
      const sql = "SELECT id, bytes FROM fragments WHERE store = ? AND id = ANY(?)";
      const rows = await this.#sql.query<{ id: FragmentId; bytes: number }>(sql, store, wanted);
      return new Map(rows.map(({ id, bytes }) => [id, bytes]));
    };
    const sql = "SELECT id, purge FROM purged WHERE store = ? AND id = ANY(?)";
    const purges = await this.#sql.query<{ id: FragmentId; purge: FragmentId }>(sql, store, ids);
    const purgeOf = new Map(purges.map(({ id, purge }) => [id, purge]));
    const sizes = await sizeOf([...ids, ...purgeOf.values()]);

    const chosen = new Set<FragmentId>();
    let [served, bytes] = [0, 0];
    for (const id of ids) {
      const group = [id, purgeOf.get(id) ?? id].filter((member) => !chosen.has(member));
      for (const member of new Set(group)) bytes += sizes.get(member) ?? 0;
      if (served > 0 && bytes > BATCH_BYTES) break;
      for (const member of group) chosen.add(member);
      served++;
    }
    const rows = await this.#sql.query<Omit<Parcel, "payload"> & { payload: Buffer | null; seq: number }>(
      "SELECT id, seq, header, payload FROM fragments WHERE store = ? AND id = ANY(?)",
      store,
      [...chosen],
    );
    rows.sort((a, b) => a.seq - b.seq);
    return { served, parcels: rows.map(({ id, header, payload }) => ({ id, header, payload: payload ?? undefined })) };
  }

  /** Adds fragments and applies their purges, all or none. */
  append(store: string, parcels: CheckedParcel[]): Promise<Appended> {
    return this.#sql.transaction(async (sql) => {
      const head = await lockStore(sql, store);
      const held = await among(sql, "fragments", store, idsOf(parcels));
      const fresh = [...new Map(parcels.map((parcel) => [parcel.id, parcel])).values()].filter(
        ({ id }) => !held.has(id),
      );
      const complete = ({ names, payload }: CheckedParcel): boolean => !names.payload || !!payload;

      const purges = fresh
        .filter(complete)
        .flatMap(({ id, names }) => names.purges.map((named) => ({ id: named, by: id })));
      await sql.insert(
        "purged",
        purges.map(({ id, by }) => [store, id, by]),
      );
      const erased = purges.length > 0 ? await erase(sql, store, idsOf(purges)) : undefined;
      const purged = await among(sql, "purged", store, idsOf(fresh));
      const taken = fresh
        .filter((parcel) => complete(parcel) || purged.has(parcel.id))
        .map((parcel) => (purged.has(parcel.id) ? { ...parcel, payload: undefined } : parcel));

      const growth = taken.reduce((sum, parcel) => sum + bytesOf(parcel), 0) - (erased?.bytes ?? 0);
      const allowance = taken.some(({ payload }) => payload) ? 1 : RETRACTION_ALLOWANCE;
      if (growth > 0) checkQuota((head.bytes + growth) / allowance, this.#quotaBytes);

      await sql.insert(
        "fragments",
        taken.map((parcel, i) => [
          store,
          parcel.id,
          head.count + i + 1,
          bytesOf(parcel),
          parcel.header,
          parcel.payload ?? null,
        ]),
      );
      await sql.insert(
        "blocks",
        taken.flatMap(({ id, names: { block } }) =>
          block && !purged.has(id) ? [[store, block.hash, id, block.size, 0]] : [],
        ),
      );
      const { count, mix } = tallied(head, idsOf(taken));
      await sql.query(
        "UPDATE stores SET count = ?, mix = ?, bytes = bytes + ? WHERE id = ?",
        count,
        mix,
        growth,
        store,
      );
      const incomplete = idsOf(fresh.filter((parcel) => !complete(parcel) && !purged.has(parcel.id)));
      return { added: taken.length, incomplete, doomed: erased?.doomed };
    });
  }
}

/** Drops the payloads of purged fragments, and dooms their blocks. Returns the bytes that this frees. */
async function erase(
  sql: Statements,
  store: string,
  ids: FragmentId[],
): Promise<{ bytes: number; doomed: BlobHash[] }> {
  const where = "WHERE store = ? AND id = ANY(?) AND payload IS NOT NULL";
  const payloads = await sql.query<{ size: number }>(
    `SELECT length(payload) AS size FROM fragments ${where}`,
    store,
    ids,
  );
  await sql.query(`UPDATE fragments SET payload = NULL, bytes = length(header) ${where}`, store, ids);
  const blocks = await sql.query<{ hash: BlobHash; size: number }>(
    "DELETE FROM blocks WHERE store = ? AND fragment = ANY(?) RETURNING hash, size * held AS size",
    store,
    ids,
  );
  await sql.insert(
    "doomed",
    blocks.map(({ hash }) => [store, hash, Date.now()]),
  );
  const bytes = [...payloads, ...blocks].reduce((sum, { size }) => sum + size, 0);
  return { bytes, doomed: blocks.map(({ hash }) => hash) };
}
