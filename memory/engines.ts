import { loadEngine } from "../model/index.ts";
import type { Engine } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";

/** The language model of one handle, loaded when it is first needed and shared by its calls. */
export class Engines {
  #current: { model: string; loading: Promise<Engine> } | undefined;
  /** Engines of a model that is no longer chosen. A call may still be using one. */
  readonly #retired: Promise<Engine>[] = [];

  async get(model: string, { signal, onProgress }: CallOptions): Promise<Engine> {
    const shared = this.#current?.model === model;
    if (!shared) {
      if (this.#current) this.#retired.push(this.#current.loading);
      this.#current = { model, loading: loadEngine(model, { signal, onProgress }) };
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

  async close(): Promise<void> {
    const loads = [...this.#retired.splice(0), ...(this.#current ? [this.#current.loading] : [])];
    this.#current = undefined;
    for (const load of await Promise.allSettled(loads)) if (load.status === "fulfilled") await load.value.close();
  }
}
