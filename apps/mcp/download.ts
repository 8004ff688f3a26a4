import { messageOf } from "../../errors.ts";
import type { Memory } from "../../memory/index.ts";
import { EMBEDDER, findModel } from "../../model/index.ts";
import type { Progress } from "../../progress.ts";

/** On a machine without a network, the embedder is tried no more often than this. */
const RETRY_MS = 10 * 60_000;

/** `error` is why the last try failed. The next call that needs the model tries again. */
export type DownloadState = Progress | { error: string };

interface Terms {
  allowed: boolean;
  signal: AbortSignal;
  log: (message: string) => void;
}

/** Fetches the models behind the calls. */
export class Download {
  state: DownloadState | undefined;
  readonly #memory: Memory;
  readonly #terms: Terms;
  #nextTry = 0;

  constructor(memory: Memory, terms: Terms) {
    this.#memory = memory;
    this.#terms = terms;
  }

  /** The embedder is small, and nearly every call gains by it. Notes that were stored without it then get their vectors. */
  embedder(): void {
    const { allowed, signal, log } = this.#terms;
    const memory = this.#memory;
    if (!allowed || Date.now() < this.#nextTry || !memory.exists) return;
    this.#nextTry = Infinity;
    const fetch = async (): Promise<void> => {
      if (await findModel(EMBEDDER.name)) return;
      const { wordsOnlyBecause } = await memory.encode({ blocks: false, signal });
      if (wordsOnlyBecause) throw new Error(wordsOnlyBecause);
    };
    fetch().catch((error: unknown) => {
      this.#nextTry = Date.now() + RETRY_MS;
      if (!signal.aborted) log(`Routing goes by words alone for now. ${messageOf(error)}`);
    });
  }

  /**
   * Starts on the language model, which agents that only recall never need. Returns what to tell the caller who could
   * not have it.
   */
  begin(): string {
    const { allowed, signal, log } = this.#terms;
    const absent = "The model is not on this machine";
    if (!allowed) return `${absent}. \`masread encode\` fetches it.`;
    const before = this.state;
    if (before && "task" in before) {
      const share = before.total ? `: ${Math.floor((100 * before.done) / before.total)}%` : "";
      return `${absent} yet. It is being fetched (${before.task}${share}).`;
    }
    this.state = { task: "Starting", done: 0, unit: "bytes" };
    log("Fetching the model in the background.");
    this.#memory.download({ signal, onProgress: (progress) => (this.state = progress) }).then(
      () => {
        this.state = undefined;
        log("The model is here.");
      },
      (error: unknown) => {
        this.state = { error: messageOf(error) };
        if (!signal.aborted) log(messageOf(error));
      },
    );
    return before
      ? `${absent}. Fetching it failed, and is being tried again. ${before.error}`
      : `${absent} yet. It is now being fetched, which takes some minutes.`;
  }
}
