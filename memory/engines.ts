import { isAbsolute } from "node:path";
import { MasreadError } from "../errors.ts";
import { findModel, loadEngine } from "../model/index.ts";
import type { Engine } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";

/** Loading takes a second or two, and a loaded model holds a gigabyte or more. */
const DEFAULT_IDLE_MS = 10 * 60_000;

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Loading {
  download?: boolean;
  idleMs?: number;
}

/** Whether using the model would begin with a download. */
export async function isAbsent(model: string): Promise<boolean> {
  return !isAbsolute(model) && !(await findModel(model));
}

export function unfetched(model: string): MasreadError {
  return new MasreadError(
    "MODEL_UNAVAILABLE",
    `The model ${model} is not on this machine. \`masread encode\` fetches it.`,
  );
}

/** The language model of one handle: loaded when it is first needed, shared by its calls, and unloaded when idle. */
export class Engines {
  #current: { model: string; loading: Promise<Engine>; loaded?: boolean } | undefined;
  /** Engines of a model that is no longer chosen. A call may still be using one. */
  readonly #retired: Promise<Engine>[] = [];
  readonly #download: boolean;
  readonly #idleMs: number;
  #users = 0;
  #idling: NodeJS.Timeout | undefined;
  #unloading: Promise<unknown> = Promise.resolve();

  constructor({ download = true, idleMs = DEFAULT_IDLE_MS }: Loading) {
    this.#download = download;
    this.#idleMs = Math.min(idleMs, LONGEST_TIMER_MS);
  }

  get state(): "unloaded" | "loading" | "loaded" {
    return this.#current ? (this.#current.loaded ? "loaded" : "loading") : "unloaded";
  }

  /** Runs a call that may get an engine. None is unloaded until all such calls have ended, and the idle time has passed. */
  async using<Result>(call: () => Promise<Result>): Promise<Result> {
    this.#users++;
    clearTimeout(this.#idling);
    try {
      return await call();
    } finally {
      if (--this.#users === 0) this.#idling = setTimeout(() => void this.close(), this.#idleMs).unref();
    }
  }

  async get(model: string, { signal, onProgress }: CallOptions): Promise<Engine> {
    const shared = this.#current?.model === model;
    if (!shared) {
      if (this.#current) this.#retired.push(this.#current.loading);
      this.#current = { model, loading: this.#load(model, { signal, onProgress }) };
    }
    const current = this.#current!;
    try {
      const engine = await current.loading;
      current.loaded = true;
      return engine;
    } catch (error) {
      if (this.#current === current) this.#current = undefined;
      // The call that began the load may have been cancelled, and this one has not.
      if (shared && !signal?.aborted) return this.get(model, { signal, onProgress });
      throw error;
    }
  }

  async #load(model: string, options: CallOptions): Promise<Engine> {
    await this.#unloading;
    if (!this.#download && (await isAbsent(model))) throw unfetched(model);
    return loadEngine(model, options);
  }

  /** Frees every engine. The next `get` loads one again. */
  async close(): Promise<void> {
    clearTimeout(this.#idling);
    const loads = [...this.#retired.splice(0), ...(this.#current ? [this.#current.loading] : [])];
    this.#current = undefined;
    this.#unloading = Promise.allSettled([this.#unloading, ...loads.map(async (load) => (await load).close())]).then(
      () => {},
    );
    await this.#unloading;
  }
}
