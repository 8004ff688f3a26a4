import { toMasreadError } from "../errors.ts";
import { Queue } from "../model/index.ts";
import type { NoteId } from "../store/index.ts";
import { add } from "./add.ts";
import type { AddOptions, AddResult } from "./add.ts";
import { encodeNow } from "./encode.ts";
import { isAbsent } from "./engines.ts";
import type { AddInput } from "./input.ts";
import type { Replica } from "./replica.ts";

/**
 * Makes the blocks of new notes after `add` has answered. It waits for the model with one note at a time, so a backlog
 * holds a question up no more than one other caller would. A note that it does not get to is encoded at its first read.
 */
export class Behind {
  /** The notes that wait for their blocks. */
  backlog = 0;
  /** Why the last encoding failed. */
  error: string | undefined;
  readonly #replica: Replica;
  readonly #closing: AbortSignal;
  readonly #queue = new Queue();

  constructor(replica: Replica, closing: AbortSignal) {
    this.#replica = replica;
    this.#closing = closing;
  }

  async add(input: AddInput, options: AddOptions): Promise<AddResult> {
    const replica = this.#replica;
    const decided = options.defer || options.encode || options.dryRun;
    if (decided || (replica.exists && replica.store.latentOnly)) return add(replica, input, options);
    const result = await add(replica, input, { ...options, defer: true });
    if (result.deferred === 0) return result;
    if (await isAbsent(replica.model)) return { ...result, deferredBecause: "The model is not on this machine yet." };
    this.backlog += result.deferred;
    void this.#queue.take(() => this.#encode(result.ids as NoteId[])).then(() => (this.backlog -= result.deferred));
    return { ...result, deferredBecause: "Encoding goes on in the background." };
  }

  /** Resolves when nothing is left to do. Once the memory is closing, that is at the next safe point. */
  drained(): Promise<void> {
    return this.#queue.take(async () => {});
  }

  async #encode(ids: NoteId[]): Promise<void> {
    const [replica, signal] = [this.#replica, this.#closing];
    if (signal.aborted) return;
    try {
      const bytesOf = (id: NoteId): number => Buffer.byteLength(replica.store.notes.live(id)?.card.text ?? "");
      const sizes = new Map(ids.map((id) => [id, bytesOf(id)]));
      await replica.engines.using(() => encodeNow(replica, sizes, { encode: true, signal }));
      this.error = undefined;
    } catch (error) {
      this.error = toMasreadError(error).message;
    }
  }
}
