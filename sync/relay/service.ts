import { EventEmitter } from "node:events";
import { setImmediate as breathe } from "node:timers/promises";
import { MasreadError } from "../../errors.ts";
import { checkParts, pagesOf } from "../../store/index.ts";
import { sortParcels } from "../absorb.ts";
import type { RelayLimits } from "../../limits.ts";
import type { Call, Parcel, Peer, RequestOf, ResponseOf } from "../protocol.ts";
import { Access } from "./access.ts";
import type { Grant } from "./access.ts";
import type { Blobs } from "./blobs.ts";
import { Log } from "./log.ts";
import type { CheckedParcel } from "./log.ts";
import { Shelf } from "./shelf.ts";
import type { Sql } from "./sql.ts";

/** Signatures checked between turns of the event loop: about 20 ms. */
const STRIDE = 200;

export interface Backend {
  sql: Sql;
  blobs: Blobs;
  /** A folder for uploads in progress. */
  staging: string;
}

type Handlers = { [Name in Call]: (grant: Grant, request: RequestOf<Name>) => Promise<ResponseOf<Name>> };

function writerOf(grant: Grant): string {
  if (grant.role !== "read") return grant.store;
  throw new MasreadError("WRONG_KEY", "This replica's invite is read-only. Join with another to write or to invite.");
}

/** The relay without its transport. All that it knows is in the back end, so any number of them can share one. */
export class Service extends EventEmitter<{ fragments: [added: number]; block: [] }> {
  readonly access: Access;
  readonly log: Log;
  readonly shelf: Shelf;
  readonly #sql: Sql;

  readonly #handlers: Handlers = {
    log: ({ store }, after) => this.log.page(store, after),
    get: ({ store }, ids) => this.log.get(store, ids),
    lacking: ({ store }, ids) => this.log.lacking(store, ids),
    put: (grant, parcels) => this.#put(writerOf(grant), parcels),
    blocks: ({ store }, hashes) => this.shelf.status(store, hashes),
    offset: (grant, hash) => this.shelf.offset(writerOf(grant), hash),
    audit: ({ store }, hash) => this.shelf.audit(store, hash).then(() => null),
    invite: (grant, request) => this.access.invite({ ...grant, store: writerOf(grant) }, request),
    tokens: (grant) => this.access.list(grant),
    revoke: (grant, id) => this.access.revoke(grant, id),
  };

  constructor({ sql, blobs, staging }: Backend, limits: RelayLimits) {
    super();
    this.#sql = sql;
    this.access = new Access(sql, limits.tokens);
    this.log = new Log(sql, limits.quotaBytes);
    this.shelf = new Shelf(sql, blobs, staging, limits);
  }

  peer(grant: Grant): Peer {
    return {
      call: async (name, request) => this.#handlers[name](grant, request),
      upload: async (hash, part) => {
        await this.shelf.upload(writerOf(grant), hash, part);
        this.emit("block");
      },
      download: (hash, offset) => this.shelf.download(grant.store, hash, offset),
    };
  }

  async #put(store: string, parcels: Parcel[]): Promise<ResponseOf<"put">> {
    const publicKey = await this.access.publicKey(store);
    const check = (parcel: Parcel): CheckedParcel => ({ ...parcel, names: checkParts(parcel, publicKey) });
    const sorted = [];
    for (const page of pagesOf(parcels, STRIDE)) sorted.push(await breathe(sortParcels(page, check)));
    const checked = sorted.flatMap(({ good }) => good);
    const { added, incomplete, doomed } = await this.log.append(store, checked);
    this.emit("fragments", added);
    if (doomed) {
      await this.shelf.discard(store, doomed);
      await this.#sql.scrub();
    }
    const withheld = incomplete.map((id) => ({ id, reason: "The payload is missing, and no purge names it." }));
    return [...sorted.flatMap(({ bad }) => bad), ...withheld];
  }
}
