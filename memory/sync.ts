import { MasreadError } from "../errors.ts";
import { catalogFingerprint, findModel } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import { syncOnce, watch } from "../sync/index.ts";
import type { SyncReport, TransferOptions, WatchOptions as Watching } from "../sync/index.ts";
import type { Replica } from "./replica.ts";

export interface BlockOptions extends CallOptions {
  /** With `false`, only notes move. A block is then fetched, or made again, when it is read. */
  blocks?: boolean;
}

export interface SyncOptions extends BlockOptions, Pick<Watching, "onSync" | "onRetry"> {
  /** By default, the relay that this replica last synced with. */
  url?: string;
  /** Register the store at the relay, with this admin token. `true` takes it from `MASREAD_TOKEN`. */
  create?: boolean | string;
  /** Allow plain HTTP to another machine. */
  insecure?: boolean;
  /** Stay in sync until `signal` aborts. */
  watch?: boolean;
}

/** A replica takes only the blocks of its own model. Of a model that is not here yet it cannot tell, and takes all. */
export async function transferOptions(
  model: string,
  { blocks, signal, onProgress }: BlockOptions,
): Promise<TransferOptions> {
  const fingerprint =
    blocks === false ? undefined : (catalogFingerprint(model) ?? (await findModel(model))?.fingerprint);
  return { blocks, signal, onProgress, models: fingerprint === undefined ? undefined : [fingerprint] };
}

function adminToken(create: SyncOptions["create"]): string | undefined {
  if (create !== true) return create || undefined;
  const token = process.env["MASREAD_TOKEN"];
  if (token) return token;
  throw new MasreadError(
    "INVALID_INPUT",
    "Set MASREAD_TOKEN to the relay's admin token. The relay says where it keeps it.",
  );
}

export async function sync(replica: Replica, options: SyncOptions): Promise<SyncReport> {
  const { url, insecure, onSync, onRetry } = options;
  const create = adminToken(options.create);
  const store = create === undefined ? replica.store : replica.create();
  const target = { ...(await transferOptions(replica.model, options)), url, create, insecure };
  if (!options.watch) return syncOnce(store, target);

  let last: SyncReport | undefined;
  const remember = (report: SyncReport): void => {
    last = report;
    onSync?.(report);
  };
  await watch(store, { ...target, onRetry, onSync: remember });
  if (last) return last;
  throw new MasreadError("ABORTED", "Stopped before the relay was reached.");
}
