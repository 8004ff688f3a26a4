/** A question is answered from readouts, else from findings, else from notes. The controls read only notes. */
import type { Watch } from "../model/index.ts";
import type { Filter } from "../store/index.ts";
import { hearRivals } from "./conflicts.ts";
import type { Heard } from "./conflicts.ts";
import { shortfall, withQualifiers } from "./evidence.ts";
import {
  answerFromFindings,
  findingQuery,
  findingsAsked,
  isAboutFindings,
  MAX_FINDINGS,
  withoutFindings,
} from "./findings.ts";
import { MODES } from "./modes.ts";
import { readOut, readoutsFor } from "./readouts/index.ts";
import type { Readout } from "./readouts/index.ts";
import { isGuess, Reads } from "./reads.ts";
import type { ReaderParts } from "./reads.ts";
import { routeNotes, traceRouting } from "./route.ts";
import type { Routed } from "./route.ts";
import type { ReadMode, Trace } from "./trace.ts";

export interface Asking extends Watch {
  read: ReadMode;
  k: number;
  filter: Filter;
}

type Found = Heard & { readouts?: Readout[] };
type Outcome = Found | { reason: string };

/** The answer is null when nothing stored gives one. The trace then says why. */
export type Answer = Omit<Found, "answer"> & { answer: string | null; trace: Trace };

const UNSAID = { reason: "The closest notes were read, and do not say." };

class Inquiry {
  readonly #parts: ReaderParts;
  readonly #question: string;
  readonly #asking: Asking;
  readonly #started = performance.now();
  readonly #routed: Routed;
  readonly #trace: Trace;
  #reading: Promise<Reads> | undefined;
  /** For the user, when the question named a stream or a variable that could not answer it. */
  #hint: string | undefined;

  constructor(parts: ReaderParts, question: string, asking: Asking) {
    this.#parts = parts;
    this.#question = question;
    this.#asking = asking;
    this.#routed = routeNotes(parts, question, asking.k, asking.filter);
    const routing = traceRouting(this.#routed, this.#elapsed);
    this.#trace = { read: asking.read, routing, loadMs: 0, blocks: [], steps: [], evaluatedTokens: 0, ms: 0 };
  }

  async answer(): Promise<Answer> {
    const { read } = this.#asking;
    const outcome =
      read === "colocated" || read === "text"
        ? await this.#fromControl()
        : ((await this.#fromReadouts()) ?? (await this.#fromFindings()) ?? (await this.#fromNotes()));
    const trace = { ...this.#trace, ms: this.#elapsed };
    if (!("reason" in outcome)) return { ...outcome, trace };
    return {
      answer: null,
      sources: [],
      trace: { ...trace, reason: [outcome.reason, this.#hint].filter(Boolean).join(" ") },
    };
  }

  get #elapsed(): number {
    return performance.now() - this.#started;
  }

  get #filtered(): boolean {
    return Object.values(this.#asking.filter).some((value) => value !== undefined);
  }

  get #unrouted(): Outcome {
    return { reason: `No note${this.#filtered ? " that passes the filters" : ""} shares a word with the question.` };
  }

  /** The model is loaded only once there is something to read. */
  readonly #reads = (): Promise<Reads> => (this.#reading ??= this.#load());

  async #load(): Promise<Reads> {
    const before = this.#elapsed;
    const engine = await this.#parts.engine();
    this.#trace.loadMs = this.#elapsed - before;
    const { signal, onText } = this.#asking;
    return new Reads(this.#parts, engine, this.#question, this.#trace, { signal, onText });
  }

  /** Streams and variables have no scope, writer or time, so no filter admits them. */
  async #fromReadouts(): Promise<Outcome | undefined> {
    if (this.#filtered) return undefined;
    const worked = await readoutsFor(this.#parts.store, this.#question, this.#routed);
    if (!("readouts" in worked)) {
      this.#hint = worked.hint;
      return undefined;
    }
    const answer = await readOut(this.#reads, worked);
    return answer === undefined
      ? undefined
      : { answer, sources: worked.note ? [worked.note] : [], readouts: worked.readouts };
  }

  async #fromFindings(): Promise<Outcome | undefined> {
    const { k, filter } = this.#asking;
    const query = findingQuery(this.#question, filter);
    const near = query === this.#question ? this.#routed : routeNotes(this.#parts, query, k, filter);
    if (!isAboutFindings(near)) return undefined;
    const wide = routeNotes(this.#parts, query, 2 * MAX_FINDINGS, filter);
    const asked = findingsAsked(this.#question, wide, filter);
    if (asked.length === 0)
      return near.notes[0]!.card.finding ? { reason: "No finding is of that series, kind and time." } : undefined;
    this.#trace.routing = traceRouting({ ...wide, notes: asked, chain: [] }, this.#elapsed);
    return answerFromFindings(this.#reads, this.#question, asked, k);
  }

  async #fromNotes(): Promise<Outcome> {
    const routed = withoutFindings(this.#routed);
    if (routed.notes.length === 0) return this.#unrouted;
    const lack = shortfall(withQualifiers(this.#question, routed), routed.chain);
    if (lack) return { reason: lack };
    const reads = await this.#reads();
    const reply = await MODES[this.#asking.read](reads, routed);
    if (isGuess(reply, this.#question, this.#parts.tagger))
      reply.step.rejected = "it is a guess at what the notes do not mention";
    return reply.step.rejected ? UNSAID : hearRivals(this.#parts, reads, reply, this.#asking.filter);
  }

  async #fromControl(): Promise<Outcome> {
    if (this.#routed.notes.length === 0) return this.#unrouted;
    const { step, notes } = await MODES[this.#asking.read](await this.#reads(), this.#routed);
    return step.rejected ? UNSAID : { answer: step.text, sources: notes };
  }
}

export function ask(parts: ReaderParts, question: string, asking: Asking): Promise<Answer> {
  return new Inquiry(parts, question, asking).answer();
}
