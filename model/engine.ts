import type { LlamaModel, Token } from "node-llama-cpp";
import { blockBytes, cellCount, checkBlock, packBlock, unpackBlock } from "./block.ts";
import type { Cells } from "./cells.ts";
import { decode, DRAFT_TOKENS } from "./decode.ts";
import type { Decoded, Decoding } from "./decoding.ts";
import type { ModelFile } from "./locate.ts";
import { loadWeights } from "./native.ts";
import { prefixCells } from "./prefix.ts";
import { NOTES_HEADING, QUESTION_HEADING, RESTATE_REQUEST } from "./recipe.ts";
import { sweepScratch } from "./scratch.ts";
import { Sequence } from "./sequence.ts";
import { frameOf } from "./template.ts";
import type { Frame } from "./template.ts";
import { Turns } from "./turns.ts";

/** Room for a sentence, a long path or a command line. */
const ANSWER_TOKENS = 64;

/** What the model may attend to, besides the fixed prefix and the question. */
export interface Evidence {
  /** One block is a masked read. Several share their positions, as in the paper's colocated control. */
  blocks?: Buffer[];
  /** Follows the blocks, as text. */
  text?: string;
}

export type Watch = Pick<Decoding, "signal" | "onText">;

/** One way in which the model may start its answer. */
export interface Opening {
  /** Its first token, as text. */
  start: string;
  probability: number;
  /** Decodes the rest. */
  finish: () => Promise<Decoded>;
}

export interface Answering extends Watch, Pick<Decoding, "draft"> {
  /** Finishes some of the openings, which come likeliest first, and gives the answer. The default takes the first. */
  choose?: (openings: [Opening, ...Opening[]]) => Promise<Decoded>;
}

export interface Reading {
  text: string;
  /** The geometric mean of its tokens' probabilities. */
  confidence: number;
  /** Tokens put in before the first one came out. Restored cells are not among them. */
  promptTokens: number;
  /** All tokens that the model processed. */
  evaluatedTokens: number;
  /** The time that the model took over them. */
  modelMs: number;
}

/** A loaded model. Calls take turns at its one sequence, and each starts from the bare prefix. */
export class Engine {
  readonly name: string;
  readonly fingerprint: string;
  readonly #model: LlamaModel;
  readonly #sequence: Sequence;
  readonly #frame: Frame;
  readonly #prefix: Cells;
  readonly #turns = new Turns();

  private constructor(file: ModelFile, model: LlamaModel, sequence: Sequence, frame: Frame, prefix: Cells) {
    this.name = file.name;
    this.fingerprint = file.fingerprint;
    this.#model = model;
    this.#sequence = sequence;
    this.#frame = frame;
    this.#prefix = prefix;
  }

  static async load(file: ModelFile): Promise<Engine> {
    sweepScratch();
    const model = await loadWeights(file);
    try {
      const sequence = new Sequence(model);
      const frame = frameOf(model, file.name);
      return new Engine(file, model, sequence, frame, await prefixCells(sequence, file.fingerprint, frame.prefix));
    } catch (error) {
      await model.dispose();
      throw error;
    }
  }

  /** What a text's block will hold and take, found without running the model. */
  measure(text: string): { tokens: number; bytes: number } {
    const tokens = this.#tokens(text).length;
    return { tokens, bytes: blockBytes(tokens, this.#prefix) };
  }

  /** Throws `DAMAGED` unless the block has the shape of this model's cache. */
  check(block: Buffer): void {
    checkBlock(block, this.#prefix);
  }

  /** The cells of a text after the prefix, at full precision. */
  cells(text: string, signal?: AbortSignal): Promise<Cells> {
    return this.#turns.take(async () => {
      const tokens = this.#tokens(text);
      await this.#sequence.reset([this.#prefix], tokens.length);
      await this.#sequence.feed(tokens, 0, signal);
      return this.#sequence.cells(this.#prefix.count);
    }, signal);
  }

  async encode(text: string, signal?: AbortSignal): Promise<Buffer> {
    return packBlock(await this.cells(text, signal));
  }

  /** A short answer to `question` from `evidence` alone. */
  answer({ blocks = [], text = "" }: Evidence, question: string, how: Answering = {}): Promise<Reading> {
    const prompt = [...this.#tokens(text), ...this.#tokens(`${QUESTION_HEADING} ${question}`), ...this.#frame.reply];
    return this.#read(blocks, prompt, { maxTokens: ANSWER_TOKENS, oneLine: true, ...how });
  }

  /** The block's note, in the model's words. `draft` only saves time. */
  restate(block: Buffer, draft = "", watch: Watch = {}): Promise<Reading> {
    const maxTokens = Math.ceil(1.1 * cellCount(block)) + 4;
    const prompt = [...this.#tokens(RESTATE_REQUEST), ...this.#frame.reply, ...this.#tokens(NOTES_HEADING)];
    return this.#read([block], prompt, { maxTokens, draft, ...watch });
  }

  close(): Promise<void> {
    return this.#turns.after(() => this.#model.dispose());
  }

  #read(blocks: Buffer[], prompt: Token[], decoding: Decoding & Answering): Promise<Reading> {
    const { choose = ([likeliest]) => likeliest.finish(), signal } = decoding;
    return this.#turns.take(async () => {
      const runs = [this.#prefix, ...blocks.map((block) => unpackBlock(block, this.#prefix))];
      await this.#sequence.reset(runs, prompt.length + decoding.maxTokens + DRAFT_TOKENS);
      const { evaluated, ms } = this.#sequence;
      const [choice] = await this.#sequence.feed(prompt, 1, signal);
      const openings = choice!.map((first) => ({
        start: this.#model.detokenize([first.token]),
        probability: first.probability,
        finish: () => decode(this.#model, this.#sequence, first, decoding),
      }));
      const { text, probabilities } = await choose(openings as [Opening, ...Opening[]]);
      const confidence = Math.exp(probabilities.reduce((sum, p) => sum + Math.log(p), 0) / probabilities.length);
      const cost = { evaluatedTokens: this.#sequence.evaluated - evaluated, modelMs: this.#sequence.ms - ms };
      return { text, confidence, promptTokens: prompt.length, ...cost };
    }, signal);
  }

  /** Control tokens that a user's text spells out stay plain text. */
  #tokens(text: string): Token[] {
    return this.#model.tokenize(text.toWellFormed().normalize(), false, "trimLeadingSpace");
  }
}
