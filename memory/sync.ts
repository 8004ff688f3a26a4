import { MasreadError, toMasreadError } from "../errors.ts";
import { catalogFingerprint, findModel } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import { createInvite, listInvites, remoteOf, syncOnce, watch } from "../sync/index.ts";
import type { SyncReport, TransferOptions, WatchOptions as Watching } from "../sync/index.ts";
import type { Replica } from "./replica.ts";

/** How long `close` tries to send what was written last. */
const FAREWELL_MS = 5000;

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

export interface WatchOptions extends Pick<SyncOptions, "blocks" | "onSync" | "onRetry"> {
  /** Told of the failure that ended the watch, such as a revoked token. `status` shows it too. */
  onError?: (error: MasreadError) => void;
}

export interface InviteOptions {
  readOnly?: boolean;
  /** A label for the list of invites. */
  name?: string;
  signal?: AbortSignal;
}

export interface InviteResult {
  /** One line that holds the store's key. Treat it as a password. */
  invite: string;
  /** What `revoke` takes. Null when the store has no relay. */
  id: string | null;
}

export interface InvitesResult {
  invites: { id: string; name: string | null; role: "owner" | "write" | "read"; at: string }[];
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

export async function invite(replica: Replica, options: InviteOptions): Promise<InviteResult> {
  const { line, id = null } = await createInvite(replica.store, options);
  return { invite: line, id };
}

export async function invites({ store }: Replica, options: CallOptions): Promise<InvitesResult> {
  const issued = await listInvites(store, options);
  return {
    invites: issued.map(({ id, name = null, role, at }) => ({ id, name, role, at: new Date(at).toISOString() })),
  };
}

/** Keeps an open memory in sync, from whenever its store has a relay. */
export class BackgroundSync {
  /** Why it has stopped, or why it is waiting to try again. */
  error: MasreadError | undefined;
  readonly #replica: Replica;
  readonly #options: WatchOptions;
  #running: { controller: AbortController; ended: Promise<unknown>; remote: string } | undefined;

  constructor(replica: Replica, options: WatchOptions) {
    this.#replica = replica;
    this.#options = options;
  }

  start(): void {
    if (this.#running || !this.#replica.exists || !remoteOf(this.#replica.store)) return;
    const { blocks, onSync, onRetry, onError } = this.#options;
    const controller = new AbortController();
    const ended = sync(this.#replica, {
      watch: true,
      blocks,
      signal: controller.signal,
      onSync: (report) => {
        this.error = undefined;
        onSync?.(report);
      },
      onRetry: (error, waitMs) => {
        this.error = error;
        onRetry?.(error, waitMs);
      },
    }).catch((cause: unknown) => {
      if (controller.signal.aborted) return;
      this.error = toMasreadError(cause);
      onError?.(this.error);
    });
    this.#running = { controller, ended, remote: this.#remote };
  }

  get #remote(): string {
    return JSON.stringify(this.#replica.store.settings.get("remote"));
  }

  /** Whether another process has given the store another relay or token since the start. */
  get outdated(): boolean {
    return this.#running !== undefined && this.#running.remote !== this.#remote;
  }

  async pause(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.controller.abort();
    await running?.ended;
  }

  /** What the farewell does not get through stays unsent, and goes with the next sync. */
  async stop(): Promise<void> {
    if (!this.#running) return;
    await this.pause();
    const { readOnly, unsent } = remoteOf(this.#replica.store)!;
    if (this.error || readOnly || unsent === 0) return;
    await sync(this.#replica, { blocks: this.#options.blocks, signal: AbortSignal.timeout(FAREWELL_MS) }).catch(
      () => {},
    );
  }
}
