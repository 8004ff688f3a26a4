import { MasreadError } from "../errors.ts";
import { findModel, loadEngine } from "../model/index.ts";
import type { Engine } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";

export interface Loading {
  download?: boolean;
}

/** The language model of one handle, loaded when it is first needed and shared by its calls. */
export class Engines {
  #current: { model: string; loading: Promise<Engine> } | undefined;
  /** Engines of a model that is no longer chosen. A call may still be using one. */
  readonly #retired: Promise<Engine>[] = [];
  readonly #download: boolean;

  constructor({ download = true }: Loading) {
    this.#download = download;
  }

  async get(model: string, { signal, onProgress }: CallOptions): Promise<Engine> {
    const shared = this.#current?.model === model;
    if (!shared) {
      if (this.#current) this.#retired.push(this.#current.loading);
      this.#current = { model, loading: this.#load(model, { signal, onProgress }) };
    }
    const current = this.#current!;
    try {
      return await current.loading;
    } catch (error) {
      if (this.#current === current) this.#current = undefined;
      // The call that began the load may have been cancelled, and this one has not.
      if (shared && !signal?.aborted) return this.get(model, { signal, onProgress });
      throw error;
    }
  }

  async #load(model: string, options: CallOptions): Promise<Engine> {
    if (!this.#download && !(await findModel(model))) {
      throw new MasreadError(
        "MODEL_UNAVAILABLE",
        `The model ${model} is not on this machine. \`masread encode\` fetches it.`,
      );
    }
    return loadEngine(model, options);
  }

  async close(): Promise<void> {
    const loads = [...this.#retired.splice(0), ...(this.#current ? [this.#current.loading] : [])];
    this.#current = undefined;
    for (const load of await Promise.allSettled(loads)) if (load.status === "fulfilled") await load.value.close();
  }
}
