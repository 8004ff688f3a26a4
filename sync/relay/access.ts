/** Which stores a relay serves, and which tokens may use them. It keeps only the hashes of tokens. */
import { createPublicKey } from "node:crypto";
import type { KeyObject } from "node:crypto";
import { MasreadError } from "../../errors.ts";
import { EMPTY_TALLY, storeIdOf } from "../../store/index.ts";
import type { Registration, RequestOf, ResponseOf, Role } from "../protocol.ts";
import { tokenHashOf } from "../wire.ts";
import { lockStore } from "./sql.ts";
import type { Sql, Statements } from "./sql.ts";

const ID_DIGITS = 12;

/** What a token may do. */
export interface Grant {
  store: string;
  hash: string;
  role: Role;
  /** The ids of the invites that lead to it, its own last. An owner's is empty, so all others descend from it. */
  lineage: string;
}

const idOf = (hash: string): string => hash.slice(0, ID_DIGITS);

function publicKeyOf(der: Uint8Array): KeyObject {
  try {
    return createPublicKey({ key: Buffer.from(der), format: "der", type: "spki" });
  } catch (cause) {
    throw new MasreadError("INVALID_INPUT", "The store's public key is malformed.", { cause });
  }
}

export class Access {
  readonly #sql: Sql;
  readonly #maxTokens: number;

  constructor(sql: Sql, maxTokens: number) {
    this.#sql = sql;
    this.#maxTokens = maxTokens;
  }

  async register(store: string, { publicKey, tokenHash }: Registration): Promise<void> {
    if (storeIdOf(publicKeyOf(publicKey)) !== store) {
      throw new MasreadError("INVALID_INPUT", "The public key is not that of this store.");
    }
    await this.#sql.transaction(async (sql) => {
      await sql.insert("stores", [[store, publicKey, 0, EMPTY_TALLY.mix, 0, 0]]);
      await sql.insert("tokens", [[store, tokenHash, "", "owner", Buffer.alloc(0), Date.now()]]);
    });
  }

  /** The refusal is the same whether or not the store is here. Timing can reveal only something of a hash. */
  async admit(store: string, token: string): Promise<Grant> {
    const sql = "SELECT store, hash, role, lineage FROM tokens WHERE store = ? AND hash = ?";
    const [grant] = await this.#sql.query<Grant>(sql, store, tokenHashOf(token));
    if (grant) return grant;
    throw new MasreadError(
      "WRONG_KEY",
      "The relay refuses this replica's token: it was revoked, or the relay has lost it. " +
        "Join with a new invite, or register the store with `masread sync URL --create`.",
    );
  }

  /** Those of the grants whose token is gone. */
  async revoked(grants: Grant[]): Promise<Grant[]> {
    const valid = await this.#sql.query<Grant>(
      "SELECT store, hash FROM tokens WHERE store = ANY(?) AND hash = ANY(?)",
      [...new Set(grants.map(({ store }) => store))],
      grants.map(({ hash }) => hash),
    );
    const known = new Set(valid.map(({ store, hash }) => store + hash));
    return grants.filter(({ store, hash }) => !known.has(store + hash));
  }

  async publicKey(store: string): Promise<KeyObject> {
    const [row] = await this.#sql.query<{ public_key: Buffer }>("SELECT public_key FROM stores WHERE id = ?", store);
    return publicKeyOf(row!.public_key);
  }

  invite(by: Grant, { tokenHash, role, sealedName }: RequestOf<"invite">): Promise<string> {
    return this.#sql.transaction(async (sql) => {
      // Under the store's lock, so that no invite slips past the revocation of its maker.
      await lockStore(sql, by.store);
      const tokens = await sql.query<{ hash: string }>("SELECT hash FROM tokens WHERE store = ?", by.store);
      if (!tokens.some(({ hash }) => hash === by.hash)) throw new MasreadError("WRONG_KEY", "The token was revoked.");
      if (tokens.length >= this.#maxTokens) {
        throw new MasreadError("LIMIT_EXCEEDED", `A store may have ${this.#maxTokens} tokens. Revoke some first.`);
      }
      const lineage = `${by.lineage}${idOf(tokenHash)}/`;
      await sql.insert("tokens", [[by.store, tokenHash, lineage, role, sealedName, Date.now()]]);
      return idOf(tokenHash);
    });
  }

  async list(by: Grant): Promise<ResponseOf<"tokens">> {
    const rows = await this.#managedBy(by, this.#sql);
    return rows.map(({ hash, role, name, at }) => ({ id: idOf(hash), role, sealedName: name, at }));
  }

  revoke(by: Grant, id: string): Promise<number> {
    return this.#sql.transaction(async (sql) => {
      await lockStore(sql, by.store);
      const managed = await this.#managedBy(by, sql);
      const target = managed.find(({ hash }) => idOf(hash) === id);
      if (!target) throw new MasreadError("NOT_FOUND", "No invite that this replica manages has that id.");
      const ended =
        target.role === "owner" ? [target] : managed.filter((row) => row.lineage.startsWith(target.lineage));
      const hashes = ended.map(({ hash }) => hash);
      await sql.query("DELETE FROM tokens WHERE store = ? AND hash = ANY(?)", by.store, hashes);
      return ended.length;
    });
  }

  #managedBy({ store, hash, lineage }: Grant, sql: Statements): Promise<(Grant & { name: Buffer; at: number })[]> {
    const text = "SELECT * FROM tokens WHERE store = ? AND hash <> ? AND lineage LIKE ? ORDER BY at, hash";
    return sql.query(text, store, hash, `${lineage}%`);
  }
}
