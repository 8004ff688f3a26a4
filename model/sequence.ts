import { open, readFile } from "node:fs/promises";
import type { LlamaContextSequence, LlamaModel, Token } from "node-llama-cpp";
import { MasreadError } from "../errors.ts";
import { parseState, stateOf } from "./cells.ts";
import type { Cells } from "./cells.ts";
import { tooLittleMemory } from "./room.ts";
import { withScratchFile } from "./scratch.ts";

/** A context takes its memory at once (200 kB a cell on the default model), so it starts small and grows in steps. */
const CONTEXT_STEP = 1024;

/** The most tokens that are evaluated between looks at the abort signal. */
const BATCH_TOKENS = 256;

/** llama.cpp multiplies this many tokens at once on a CPU, so four cost about as much as two. */
export const ROW_GROUP = 4;

/** Probabilities are shares of this many likeliest tokens, which spares sorting the vocabulary. */
const CANDIDATES = 40;

export interface Candidate {
  token: Token;
  probability: number;
}

/** The model's next tokens, likeliest first. */
export type Choice = [Candidate, ...Candidate[]];

/** One llama.cpp sequence. There is no mask input: the cells that the sequence holds are the mask. */
export class Sequence {
  readonly #model: LlamaModel;
  #sequence: LlamaContextSequence | undefined;
  /** The run that the sequence starts with, as it was restored. */
  #base: Cells | undefined;
  /** Tokens that the model has processed, in all. */
  evaluated = 0;
  /** The time that it has taken over them. */
  ms = 0;

  constructor(model: LlamaModel) {
    this.#model = model;
  }

  /** Makes the sequence hold `runs` and nothing else, with room for `room` more tokens. */
  async reset(runs: Cells[], room: number): Promise<void> {
    const sequence = await this.#withCapacity(runs.reduce((sum, { count }) => sum + count, room));
    const [first, ...rest] = runs;
    // Taking back what follows the prefix is much cheaper than moving the prefix through a file again.
    if (first && first === this.#base && rest.length === 0) return this.rewind(sequence.nextTokenIndex - first.count);
    this.#base = undefined;
    if (!first) return sequence.clearHistory();
    await withScratchFile(async (path) => {
      const pieces = stateOf([first, ...rest]);
      const file = await open(path, "wx");
      const { bytesWritten } = await file.writev(pieces).finally(() => file.close());
      if (bytesWritten < pieces.reduce((sum, { byteLength }) => sum + byteLength, 0)) {
        throw new MasreadError("DISK_FULL", "The folder for temporary files is full. Set TMPDIR to another.");
      }
      await sequence.loadStateFromFile(path, { acceptRisk: true });
    });
    this.#base = first;
  }

  /** A full context would shift its cells, so the room is secured beforehand. */
  async #withCapacity(cells: number): Promise<LlamaContextSequence> {
    const limit = this.#model.trainContextSize;
    if (cells >= limit) {
      throw new MasreadError("LIMIT_EXCEEDED", `This needs ${cells} tokens of context, and the model has ${limit}.`);
    }
    if (this.#sequence && cells < this.#sequence.contextSize) return this.#sequence;
    await this.#sequence?.context.dispose();
    this.#sequence = this.#base = undefined;
    const context = await this.#model
      .createContext({
        contextSize: Math.min(limit, CONTEXT_STEP * Math.ceil((cells + 1) / CONTEXT_STEP)),
        // Left to itself it varies by machine, and changes the layout of the values.
        flashAttention: true,
        batchSize: 2 * BATCH_TOKENS,
        threads: this.#model.llama.maxThreads,
      })
      .catch((cause: unknown) => Promise.reject(tooLittleMemory(`no context of ${cells} tokens could be made`, cause)));
    return (this.#sequence = context.getSequence());
  }

  /** Evaluates `tokens`, and returns the model's choice after each of the last `choices` of them. */
  async feed(tokens: Token[], choices: number, signal?: AbortSignal): Promise<Choice[]> {
    const generateNext = { probabilities: true, options: { temperature: 1, topK: CANDIDATES, topP: 1 } };
    const inputs = tokens.map((token, i) =>
      i < tokens.length - choices ? token : ([token, { generateNext }] satisfies [Token, object]),
    );
    const chosen: Choice[] = [];
    // Even batches, because a short last one would take the slow path of flash attention.
    const size = ROW_GROUP * Math.ceil(inputs.length / Math.ceil(inputs.length / BATCH_TOKENS) / ROW_GROUP);
    for (let from = 0; from < inputs.length; from += size) {
      signal?.throwIfAborted();
      const batch = inputs.slice(from, from + size);
      const started = performance.now();
      const outputs = await this.#sequence!.controlledEvaluate(batch);
      this.ms += performance.now() - started;
      for (const output of outputs) {
        if (!output) continue;
        chosen.push([...output.next.probabilities!].map(([token, probability]) => ({ token, probability })) as Choice);
      }
      this.evaluated += batch.length;
    }
    return chosen;
  }

  /** Takes back the last `count` tokens. */
  async rewind(count: number): Promise<void> {
    const end = this.#sequence!.nextTokenIndex;
    if (count > 0) await this.#sequence!.eraseContextTokenRanges([{ start: end - count, end }]);
  }

  /** The cells from position `start` on. */
  cells(start: number): Promise<Cells> {
    return withScratchFile(async (path) => {
      await this.#sequence!.saveStateToFile(path);
      return parseState(await readFile(path), start);
    });
  }
}
