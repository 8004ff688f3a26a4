/** The life of an open memory: what runs around each call, what runs behind them, and how it all ends. */
import { z } from "zod";
import { MasreadError, toMasreadError } from "../errors.ts";
import { BackgroundSync } from "./background.ts";
import type { WatchOptions } from "./background.ts";
import { Behind } from "./behind.ts";
import { checked } from "./options.ts";
import { Replica } from "./replica.ts";

/** How soon a watching memory notices that another process has given its store a relay. */
const FOLLOW_MS = 1000;

const IdleTime = z.union([z.number().min(0), z.literal(Infinity)]).optional();

export interface MemoryOptions {
  /** The store's folder. By default `MASREAD_STORE`, else the nearest `.masread` upwards, else a new one. */
  path?: string;
  /** The model for this handle, and for the store if it is new. By default `MASREAD_MODEL`, else the store's. */
  model?: string;
  /** With `false`, a missing store is made only by the first write, and reading it fails with `NO_STORE`. */
  create?: boolean;
  /** With `false`, only `download` and `encode` fetch a model. Other calls do without one that is not on this machine, or fail at once. */
  download?: boolean;
  /** With `false`, this handle makes and uses no vectors, whatever the store's setting. `MASREAD_MEANING=off` does the same. */
  meaning?: boolean;
  /** `add` answers once its notes are durable, and their blocks are made in the background until the memory is closed. */
  encodeBehind?: boolean;
  /** The model is unloaded when no call has needed it for this long. The default is ten minutes. */
  idleMs?: number;
  /** Work as a replica with a read-only invite does: write no note, stream or value, and keep new blocks local. It makes no store. */
  readOnly?: boolean;
  /** Stay in sync with the store's relay until the memory is closed. */
  watch?: boolean | WatchOptions;
}

type Work<Result> = (replica: Replica) => Result | Promise<Result>;

export class Calls {
  readonly replica: Replica;
  readonly background: BackgroundSync | undefined;
  readonly behind: Behind | undefined;
  readonly #running = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  readonly #following: NodeJS.Timeout | undefined;

  constructor({ path, model, create = true, download, meaning, encodeBehind, idleMs, readOnly, watch }: MemoryOptions) {
    if (path === "") throw new MasreadError("INVALID_INPUT", "The store's path is empty.");
    this.replica = new Replica(path, model, {
      download,
      meaning,
      readOnly,
      idleMs: checked(IdleTime, idleMs, "idleMs"),
    });
    if (create && !readOnly) this.replica.create();
    if (encodeBehind) this.behind = new Behind(this.replica, this.#closing.signal);
    if (!watch) return;
    const background = (this.background = new BackgroundSync(this.replica, watch === true ? {} : watch));
    background.start();
    // A store that cannot be opened fails the next call, which has someone to tell.
    this.#following = setInterval(() => void this.run(() => background.follow()).catch(() => {}), FOLLOW_MS).unref();
  }

  async run<Result>(work: Work<Result>): Promise<Result> {
    if (this.#closing.signal.aborted) throw new MasreadError("CLOSED", "This memory is closed.");
    const running = this.#current().then(work);
    this.#running.add(running);
    try {
      return await running;
    } catch (error) {
      throw toMasreadError(error);
    } finally {
      this.#running.delete(running);
    }
  }

  /** For a call that may load the model. */
  withModel<Result>(work: (replica: Replica) => Promise<Result>): Promise<Result> {
    return this.run((replica) => replica.engines.using(() => work(replica)));
  }

  /** For a call that may change the relay or the store. */
  withoutSync<Result>(work: (replica: Replica) => Promise<Result>): Promise<Result> {
    return this.run((replica) => this.background?.restDuring(() => work(replica)) ?? work(replica));
  }

  untilClosing(signal: AbortSignal | undefined): AbortSignal {
    return AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearInterval(this.#following);
    await Promise.allSettled(this.#running);
    await this.behind?.drained();
    await this.background?.stop();
    await this.replica.close();
  }

  /** Another process may have put a new store at the path. What is written to the old one would never be seen again. */
  async #current(): Promise<Replica> {
    if (this.replica.displaced) {
      await this.background?.pause();
      if (this.replica.displaced) this.replica.closeStore();
    }
    return this.replica;
  }
}
