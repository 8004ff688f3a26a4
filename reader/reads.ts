import { cellCount, noteText, UNKNOWN } from "../model/index.ts";
import type { Embedding, Engine, Reading, Watch } from "../model/index.ts";
import type { Tagger } from "../routing/index.ts";
import type { LiveNote, Store } from "../store/index.ts";
import { isFact } from "./evidence.ts";
import type { Step, Trace } from "./trace.ts";

/** An answer is taken only if the notes that it was read from hold at least this share of its words. */
const MIN_SUPPORT = 0.5;

export interface ReaderParts {
  store: Store;
  tagger: Tagger;
  /** Of the question. Without it, routing goes by words alone. */
  embedding?: Embedding;
  /** Gives the `embedding` with which to route another question. */
  embed?: (text: string) => Promise<Embedding | undefined>;
  engine: () => Promise<Engine>;
  /** A note's block for the engine, from wherever it can be had. */
  blockOf: (note: LiveNote, engine: Engine) => Promise<{ block: Buffer; from: Trace["blocks"][number]["from"] }>;
}

export interface Watching extends Watch {
  /** Called with the route, before the model is loaded. */
  onRouted?: (routing: Trace["routing"]) => void;
  /** Called after each use of the model. */
  onStep?: (step: Step) => void;
}

/** What one read, or one composition, came to. */
export interface Reply {
  step: Step;
  notes: LiveNote[];
}

export function isYesOrNo(text: string): boolean {
  return /^(yes|no)\b\W*$/i.test(text);
}

/** A yes or no has no words to check. About something that the notes never mention, the model must be this sure of it. */
const MIN_UNSUPPORTED_CONFIDENCE = 0.75;

export function isGuess({ step, notes }: Reply, question: string, tagger: Tagger): boolean {
  const sidecars = notes.map(({ card }) => card.sidecar);
  const isShort = notes.every(isFact);
  return (
    isShort &&
    isYesOrNo(step.text) &&
    step.confidence! < MIN_UNSUPPORTED_CONFIDENCE &&
    tagger.support(question, sidecars) < 1
  );
}

/** The uses of the model that one question may need. Each is recorded in the trace. */
export class Reads {
  readonly #parts: ReaderParts;
  readonly #engine: Engine;
  readonly #question: string;
  readonly #trace: Trace;
  readonly #watch: Watching;
  readonly #blocks = new Map<string, Buffer>();

  constructor(parts: ReaderParts, engine: Engine, question: string, trace: Trace, watch: Watching) {
    this.#parts = parts;
    this.#engine = engine;
    this.#question = question;
    this.#trace = trace;
    this.#watch = watch;
  }

  /** Puts the question to the blocks of `mask`, followed by `given`, which is the text of the notes `behind` it. */
  async answer(mask: LiveNote[], given = "", behind: LiveNote[] = []): Promise<Reply> {
    const blocks: Buffer[] = [];
    for (const note of mask) blocks.push(await this.#block(note));
    const text = given && mask.length > 0 ? `\n${given}` : given;
    const { signal, onText } = this.#watch;
    const stage = given ? "compose" : "read";
    const step = await this.#record(stage, mask, () =>
      this.#engine.answer({ blocks, text }, this.#question, { signal, onText }),
    );
    if (given) step.given = given;
    if (step.text.replace(/\W+$/, "").toLowerCase() === UNKNOWN || !step.text) step.rejected = "the notes do not say";
    return { step, notes: [...behind, ...mask] };
  }

  /** Rejects an answer whose words are not in its notes. Tags tell, so it works without sources. */
  grounded(reply: Reply): Reply {
    const { step, notes } = reply;
    if (step.rejected || isYesOrNo(step.text) || notes.some(({ card }) => card.routedByProxy)) return reply;
    const sidecars = notes.map(({ card }) => card.sidecar);
    const { tagger } = this.#parts;
    // An answer that only repeats the question's words is a choice among them, so the notes must hold every one.
    const chooses = tagger.support(step.text, [tagger.sidecar({ text: this.#question })]) === 1;
    if (tagger.support(step.text, sidecars) < (chooses ? 1 : MIN_SUPPORT))
      step.rejected = "its words are not in the notes";
    return reply;
  }

  /** To "Is it open or closed?", a short note that says one of the two is an answer in itself. */
  async quoteForChoice(note: LiveNote): Promise<Reply | undefined> {
    const options = /(\S+) or (\S+)/.exec(this.#question)?.slice(1) ?? [];
    const held = options.filter((option) => this.#parts.tagger.support(option, [note.card.sidecar]) === 1);
    if (held.length !== 1 || !isFact(note)) return undefined;
    await this.restate(note);
    return this.grounded({ step: this.#trace.steps.at(-1)!, notes: [note] });
  }

  /** The note's text, recovered under its mask. A restatement does not depend on the question, so it is cached. */
  async restate(note: LiveNote): Promise<string> {
    const { readings } = this.#parts.store;
    const { fingerprint } = this.#engine;
    const cached = readings.get(note.id, fingerprint);
    if (cached !== undefined) {
      this.#log({
        stage: "restate",
        mask: [note.id],
        text: cached,
        promptTokens: 0,
        evaluatedTokens: 0,
        ms: 0,
      });
      return cached;
    }
    const block = await this.#block(note);
    const { subject, text: source } = note.card;
    const draft = source && noteText({ subject, text: source });
    const { signal } = this.#watch;
    const { text } = await this.#record("restate", [note], () => this.#engine.restate(block, draft, { signal }));
    readings.set(note.id, fingerprint, text);
    return text;
  }

  async #block(note: LiveNote): Promise<Buffer> {
    if (!this.#blocks.has(note.id)) {
      const started = performance.now();
      const { block, from } = await this.#parts.blockOf(note, this.#engine);
      this.#trace.blocks.push({ note: note.id, from, tokens: cellCount(block), ms: performance.now() - started });
      this.#blocks.set(note.id, block);
    }
    return this.#blocks.get(note.id)!;
  }

  async #record(stage: Step["stage"], mask: LiveNote[], run: () => Promise<Reading>): Promise<Step> {
    const started = performance.now();
    const step = { stage, mask: mask.map(({ id }) => id), ...(await run()), ms: performance.now() - started };
    return this.#log(step);
  }

  #log(step: Step): Step {
    this.#trace.steps.push(step);
    this.#trace.evaluatedTokens += step.evaluatedTokens;
    this.#watch.onStep?.(step);
    return step;
  }
}
