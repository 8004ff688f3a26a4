import { takeTicket } from "./tickets.ts";

/** Work that runs one at a time, in order of arrival. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  /** Work that is cancelled while it waits leaves at once. Work that has begun must heed the signal itself. */
  take<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = (): void => reject(signal!.reason);
      signal?.addEventListener("abort", leave);
      this.#last = this.#last
        .then(() => {
          signal?.removeEventListener("abort", leave);
          signal?.throwIfAborted();
          return work();
        })
        .then(resolve, reject);
    });
  }
}

/**
 * Uses of a model, one at a time on the whole machine. llama.cpp's threads spin while they wait for each other, so two
 * processes on the same cores take many times as long as one after the other.
 */
export class Turns {
  readonly #queue = new Queue();

  take<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.#queue.take(async () => {
      const giveBack = await takeTicket(signal);
      return work().finally(giveBack);
    }, signal);
  }

  /** For work that computes nothing: it waits for the uses of this model, but for no other process. */
  after<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#queue.take(work);
  }
}
