/** How long `close` tries to send what was written last. */
import { MasreadError, toMasreadError } from "../errors.ts";
import { remoteOf } from "../sync/index.ts";
import type { Replica } from "./replica.ts";
import { sync } from "./sync.ts";
import type { SyncOptions } from "./sync.ts";

const FAREWELL_MS = 5000;

export interface WatchOptions extends Pick<SyncOptions, "blocks" | "onSync" | "onRetry"> {
  /** Told of the failure that ended the watch, such as a revoked token. `status` shows it too. */
  onError?: (error: MasreadError) => void;
}

/** Keeps an open memory in sync, from whenever its store has a relay. */
export class BackgroundSync {
  /** Why it has stopped, or why it is waiting to try again. */
  error: MasreadError | undefined;
  readonly #replica: Replica;
  readonly #options: WatchOptions;
  #running: { controller: AbortController; ended: Promise<unknown>; remote: string } | undefined;
  /** The calls under way for which it rests. */
  #resting = 0;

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

  /** Starts afresh if another process has given the store another relay or token. */
  async follow(): Promise<void> {
    if (this.#running && this.#running.remote !== this.#remote) await this.pause();
    if (this.#resting === 0) this.start();
  }

  async restDuring<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#resting++;
    await this.pause();
    return work().finally(() => --this.#resting === 0 && this.start());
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
