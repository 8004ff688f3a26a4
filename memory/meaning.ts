/** One call's use of the embedder. Where that cannot be had, the call goes on by words, and can say why. */
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf, MasreadError, messageOf } from "../errors.ts";
import { cacheFolder, EMBEDDER, loadEmbedder } from "../model/index.ts";
import type { Embedder, Embedding } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import { embedStored } from "../writers/index.ts";
import { isAbsent, unfetched } from "./engines.ts";
import type { Replica } from "./replica.ts";

/** Behind a firewall that stays silent, a fetch takes long to fail. No process on the machine then tries for a while. */
const SLOW_FAILURE_MS = 3000;
const PAUSE_MS = 60 * 60_000;

/** The older notes whose vectors become durable together. */
const BATCH_NOTES = 200;

export interface WordsOnly {
  /** Present when the embedder was needed and could not be had: why. */
  wordsOnlyBecause?: string;
}

const failurePath = (): string => join(cacheFolder(), `${EMBEDDER.name}.failed`);

async function recentFailure(): Promise<string | undefined> {
  const marked = await stat(failurePath()).catch(() => undefined);
  return marked && Date.now() - marked.mtimeMs < PAUSE_MS ? readFile(failurePath(), "utf8") : undefined;
}

async function rememberFailure(message: string): Promise<void> {
  await mkdir(dirname(failurePath()), { recursive: true });
  await writeFile(failurePath(), `${message} \`masread encode\` tries again.`);
}

export class Meanings {
  readonly #replica: Replica;
  readonly #options: CallOptions & { insist?: boolean };
  #embedder: Promise<Embedder | undefined> | undefined;
  #because: string | undefined;

  /** `insist` is for the calls whose job it is to fetch. */
  constructor(replica: Replica, options: CallOptions & { insist?: boolean }) {
    this.#replica = replica;
    this.#options = options;
  }

  get report(): WordsOnly {
    return this.#because === undefined ? {} : { wordsOnlyBecause: this.#because };
  }

  embedder(): Promise<Embedder | undefined> {
    if (!this.#replica.meaning) return Promise.resolve(undefined);
    return (this.#embedder ??= this.#load().catch((error: unknown) => {
      if (codeOf(error) !== "MODEL_UNAVAILABLE" && codeOf(error) !== "DISK_FULL") throw error;
      this.#because = messageOf(error);
      return undefined;
    }));
  }

  /** With no vector to compare it to, a question needs none. */
  readonly question = async (text: string): Promise<Embedding | undefined> =>
    this.#replica.store.vectors.any ? (await this.embedder())?.embed(text) : undefined;

  /** `onDone` is told how many of the texts are done. */
  async vectors(texts: string[], onDone?: (done: number) => void): Promise<Int8Array[] | undefined> {
    const { signal } = this.#options;
    return (await this.embedder())?.vectors(texts, { signal, onProgress: ({ done }) => onDone?.(done) });
  }

  /** Gives vectors to the notes that lack them, newest first. Returns how many. */
  async catchUp(limit?: number): Promise<number> {
    const { store, meaning } = this.#replica;
    const ids = meaning && !store.readOnly ? store.vectors.lacking(limit) : [];
    let embedded = 0;
    for (let from = 0; from < ids.length; from += BATCH_NOTES) {
      const onDone = (done: number): void =>
        this.#options.onProgress?.({ task: "Embedding", done: from + done, total: ids.length, unit: "notes" });
      const made = await embedStored(store, ids.slice(from, from + BATCH_NOTES), (texts) =>
        this.vectors(texts, onDone),
      );
      if (made === undefined) break;
      embedded += made;
    }
    return embedded;
  }

  async #load(): Promise<Embedder> {
    const { signal, onProgress, insist } = this.#options;
    const absent = await isAbsent(EMBEDDER.name);
    if (absent && !insist) {
      if (!this.#replica.download) throw unfetched(EMBEDDER.name);
      const reason = await recentFailure();
      if (reason) throw new MasreadError("MODEL_UNAVAILABLE", reason);
    }
    const started = Date.now();
    try {
      return await loadEmbedder({ signal, onProgress });
    } catch (error) {
      const slow = absent && !signal?.aborted && Date.now() - started > SLOW_FAILURE_MS;
      if (slow) await rememberFailure(messageOf(error)).catch(() => {});
      throw error;
    }
  }
}
