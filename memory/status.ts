import { z } from "zod";
import { MasreadError } from "../errors.ts";
import { canonicalModel, catalogFingerprint, checkModel } from "../model/index.ts";
import { remoteOf } from "../sync/index.ts";
import { checked } from "./options.ts";
import type { Replica } from "./replica.ts";
import { listStreams } from "./streams.ts";

/** What is not given stays as it is. */
export interface InitOptions {
  /** A GGUF path, an `hf:` URI, or `smollm2-135m`, `smollm2-360m` or `smollm2-1.7b` (the default). */
  model?: string;
  /** Keep no text, only blocks and tags. It can be chosen only while the store is empty. */
  latentOnly?: boolean;
  /** With `false`, notes get no vectors, and questions are routed by their words alone. */
  meaning?: boolean;
  /** The bytes that blocks may take. The default is 5 GB. */
  diskBudget?: number;
}

export interface Totals {
  /** Live notes. */
  notes: number;
  fragments: number;
  /** Equal on replicas that hold the same fragments. */
  digest: string;
}

export interface StatusResult extends Totals {
  path: string;
  model: string;
  latentOnly: boolean;
  meaning: boolean;
  /** Live notes that `encode` would give a vector. */
  unembedded: number;
  /** Live notes that have no block here yet. */
  deferred: number;
  blocks: number;
  /** Each with what it counts, as the options of `sketch`. Several definitions are a conflict. */
  streams: { name: string; definitions: string[] }[];
  variables: number;
  /** Fragments that no relay is known to hold. Without a relay, all. */
  unsent: number;
  /** `error` says why a watching memory is out of touch. */
  relay: { url: string; readOnly: boolean; error?: string } | null;
  /** In bytes. */
  disk: { blocks: number; budget: number; database: number };
}

const Initing = z
  .object({ model: z.string(), latentOnly: z.boolean(), meaning: z.boolean(), diskBudget: z.int().nonnegative() })
  .partial();

export async function init(replica: Replica, options: InitOptions): Promise<StatusResult> {
  const { latentOnly, meaning, diskBudget, model: named } = checked(Initing, options, "options");
  const model = named === undefined ? undefined : canonicalModel(named);
  if (model) await checkModel(model);
  const store = replica.create({ latentOnly, meaning });
  store.db.write(() => {
    if (latentOnly !== undefined && latentOnly !== store.latentOnly && (store.fragments.size > 0 || remoteOf(store))) {
      throw new MasreadError("INVALID_INPUT", "A store that is in use cannot change whether it is latent-only.");
    }
    store.settings.update({ latentOnly, meaning, diskBudget });
    if (model) replica.chooseModel(model);
  });
  store.blocks.trim(store.diskBudget);
  return status(replica);
}

export function totals({ store }: Replica): Totals {
  return store.db.read(() => ({
    notes: store.notes.count(),
    fragments: store.fragments.size,
    digest: store.fragments.digest(),
  }));
}

export function status(replica: Replica, error?: string): StatusResult {
  const { store, path, model } = replica;
  const remote = remoteOf(store);
  const { count, bytes } = store.blocks.usage();
  return {
    ...totals(replica),
    path,
    model,
    latentOnly: store.latentOnly,
    meaning: replica.meaning,
    unembedded: replica.meaning ? store.vectors.lacking().length : 0,
    deferred: store.blocks.lacking(catalogFingerprint(model)).length,
    blocks: count,
    unsent: store.fragments.ledger.unsentCount,
    relay: remote ? { url: remote.url, readOnly: remote.readOnly, error } : null,
    streams: listStreams(store),
    variables: store.variables.current().state.values.size,
    disk: { blocks: bytes, budget: store.diskBudget, database: store.db.bytes },
  };
}
