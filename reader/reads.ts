import { cellCount, noteText } from "../model/index.ts";
import type { Answering, Embedding, Engine, Reading, Watch } from "../model/index.ts";
import type { Tagger } from "../routing/index.ts";
import type { LiveNote, Store } from "../store/index.ts";
import { Judge, saysUnknown } from "./judge.ts";
import type { Verdict } from "./judge.ts";
import type { Step, Trace } from "./trace.ts";

export interface ReaderParts {
  store: Store;
  tagger: Tagger;
  /** Of the question. Without it, routing goes by words alone. */
  embedding?: Embedding;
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

/** What is put to the blocks of a mask. */
export interface Put {
  /** The default is the user's. */
  question?: string;
  /** Text that follows the blocks. */
  given?: string;
  /** The notes that `given` comes from, or that led to the mask. */
  behind?: LiveNote[];
}

/** What one read, or one composition, came to. */
export interface Reply {
  step: Step;
  notes: LiveNote[];
}

export type Judged = Reply & Pick<Verdict, "merit">;

const UNEVALUATED = { promptTokens: 0, evaluatedTokens: 0, ms: 0, modelMs: 0 };

const draftOf = ({ card: { subject, text } }: LiveNote): string => (text ? noteText({ subject, text }) : "");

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

  /** The model's likeliest answer, whatever it is. */
  async plain(mask: LiveNote[], put: Put = {}): Promise<Reply> {
    const step = await this.#answer(mask, put);
    if (saysUnknown(step.text)) step.rejected = "the notes do not say";
    return { step: this.#log(step), notes: [...(put.behind ?? []), ...mask] };
  }

  /** The best of the model's likely answers, held to the words of the notes. */
  async judged(mask: LiveNote[], put: Put = {}): Promise<Judged> {
    const notes = [...(put.behind ?? []), ...mask];
    const judge = this.judge(notes, put.question);
    let verdict!: Verdict;
    const step = await this.#answer(mask, put, async (openings) => (verdict = await judge.choose(openings)));
    const { rejected, merit } = verdict;
    return { step: this.#log({ ...step, ...(rejected && { rejected }) }), notes, merit };
  }

  judge(notes: LiveNote[], question = this.#question): Judge {
    const cards = notes.map(({ card }) => card);
    return new Judge(this.#parts.tagger, question, cards);
  }

  /** The note's text, recovered under its mask. A restatement does not depend on the question, so it is cached. */
  async restate(note: LiveNote): Promise<Step> {
    const { readings } = this.#parts.store;
    const { fingerprint } = this.#engine;
    const cached = readings.get(note.id, fingerprint);
    if (cached !== undefined) return this.#log({ stage: "restate", mask: [note.id], text: cached, ...UNEVALUATED });
    const block = await this.#block(note);
    const { signal } = this.#watch;
    const step = await timed("restate", [note], () => this.#engine.restate(block, draftOf(note), { signal }));
    readings.set(note.id, fingerprint, step.text);
    return this.#log(step);
  }

  /** Records an answer that code made of these replies. */
  combine(replies: Reply[], text: string): Reply {
    const given = replies.map(({ step }) => step.text).join("\n");
    const notes = new Map(replies.flatMap((reply) => reply.notes).map((note) => [note.id, note]));
    return { step: this.#log({ stage: "combine", mask: [], given, text, ...UNEVALUATED }), notes: [...notes.values()] };
  }

  async #answer(mask: LiveNote[], { question, given = "" }: Put, choose?: Answering["choose"]): Promise<Step> {
    const blocks: Buffer[] = [];
    for (const note of mask) blocks.push(await this.#block(note));
    const text = given && mask.length > 0 ? `\n${given}` : given;
    const { signal, onText } = this.#watch;
    const how = { signal, onText, choose, draft: [...mask.map(draftOf), given].join("\n") };
    const step = await timed(given ? "compose" : "read", mask, () =>
      this.#engine.answer({ blocks, text }, question ?? this.#question, how),
    );
    return { ...step, ...(given && { given }), ...(question && { question }) };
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

  #log(step: Step): Step {
    this.#trace.steps.push(step);
    this.#trace.evaluatedTokens += step.evaluatedTokens;
    this.#watch.onStep?.(step);
    return step;
  }
}

async function timed(stage: Step["stage"], mask: LiveNote[], run: () => Promise<Reading>): Promise<Step> {
  const started = performance.now();
  return { stage, mask: mask.map(({ id }) => id), ...(await run()), ms: performance.now() - started };
}
