import type { LlamaEmbeddingContext, LlamaModel, Token } from "node-llama-cpp";
import type { CallOptions } from "../progress.ts";
import { EMBEDDER } from "./catalog.ts";
import type { ModelFile } from "./locate.ts";
import { loadWeights } from "./native.ts";
import { Queue, Turns } from "./turns.ts";

/** The model was trained on 128 tokens, of which two mark the ends. What lies beyond is found by its words. */
const MAX_TOKENS = 126;
const MAX_CHARACTERS = 2000;
const CONTEXT_TOKENS = 256;

/** Node runs four pieces of native work at once. */
const MAX_LANES = 4;

/** The texts of one turn at the machine's cores. Fewer are done so soon that they do not queue behind a long read. */
const TURN_TEXTS = 16;

export interface Embedding {
  /** Of length `EMBEDDER.scale`. */
  vector: Int8Array;
  /** The share of its letters, names aside, that are in words which the model knows. */
  legibility: number;
  /** Its other words, in lower case: those that the model has to spell out, or that are not in plain Latin letters. */
  unknown: string[];
}

/** A context with one thread. Lanes never wait for each other, as the threads of one context would after each step. */
interface Lane {
  queue: Queue;
  context?: LlamaEmbeddingContext;
}

function quantise(values: readonly number[]): Int8Array {
  const factor = EMBEDDER.scale / Math.hypot(...values);
  return Int8Array.from(values, (value) => Math.max(-127, Math.min(127, Math.round(value * factor))));
}

/** The loaded model that turns a text into a vector. */
export class Embedder {
  readonly #model: LlamaModel;
  readonly #lanes: Lane[];
  readonly #turns = new Turns();

  private constructor(model: LlamaModel) {
    this.#model = model;
    this.#lanes = Array.from({ length: Math.min(model.llama.maxThreads, MAX_LANES) }, () => ({ queue: new Queue() }));
  }

  static async load(file: ModelFile): Promise<Embedder> {
    return new Embedder(await loadWeights(file));
  }

  async embed(text: string): Promise<Embedding> {
    return { vector: await this.#vector(text, this.#lanes[0]!), ...this.#spelling(text) };
  }

  async vectors(texts: string[], { signal, onProgress }: CallOptions = {}): Promise<Int8Array[]> {
    const vectors: Int8Array[] = [];
    for (let next = 0; next < texts.length;) {
      signal?.throwIfAborted();
      const end = Math.min(next + TURN_TEXTS, texts.length);
      const drain = async (lane: Lane): Promise<void> => {
        for (let i; next < end;) vectors[(i = next++)] = await this.#vector(texts[i]!, lane);
      };
      const work = (): Promise<unknown> => Promise.all(this.#lanes.map(drain));
      await (texts.length < TURN_TEXTS ? work() : this.#turns.take(work, signal));
      onProgress?.({ task: "Embedding", done: end, total: texts.length, unit: "notes" });
    }
    return vectors;
  }

  #vector(text: string, lane: Lane): Promise<Int8Array> {
    return lane.queue.take(async () => {
      const size = { contextSize: CONTEXT_TOKENS, batchSize: CONTEXT_TOKENS };
      lane.context ??= await this.#model.createEmbeddingContext({ ...size, threads: 1 });
      const { bos, sep } = this.#model.tokens;
      const tokens = [bos!, ...this.#tokens(text).slice(0, MAX_TOKENS), sep!];
      return quantise((await lane.context.getEmbeddingFor(tokens)).vector);
    });
  }

  #tokens(text: string): Token[] {
    return this.#model.tokenize(text.slice(0, MAX_CHARACTERS).toWellFormed().normalize());
  }

  #spelling(text: string): Omit<Embedding, "vector"> {
    const words = text.slice(0, MAX_CHARACTERS).match(/[\p{L}\p{M}]+/gu) ?? [];
    const unknown = new Set(words.filter((word) => !/^[a-z]+$/i.test(word) || this.#tokens(word).length > 1));
    const plain = words.filter((word, i) => i === 0 || !/^\p{Lu}/u.test(word));
    const known = plain.filter((word) => !unknown.has(word));
    return {
      legibility: known.join("").length / Math.max(1, plain.join("").length),
      unknown: [...unknown].map((word) => word.toLowerCase()),
    };
  }
}
