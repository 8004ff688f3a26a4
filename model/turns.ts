/** Uses of a model, one at a time. */
export class Turns {
  #queue: Promise<unknown> = Promise.resolve();

  take<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const result = this.#queue.then(() => {
      signal?.throwIfAborted();
      return work();
    });
    this.#queue = result.catch(() => {});
    return result;
  }
}
