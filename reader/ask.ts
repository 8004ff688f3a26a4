/** A question is answered from readouts, else from findings, else from notes. The controls read only notes. */
import { LIMITS } from "../limits.ts";
import type { Filter } from "../store/index.ts";
import { answerFromFindings } from "./findings/answer.ts";
import { findingQuery, isAboutFindings, selectFindings, withoutFindings } from "./findings/select.ts";
import { answerFromNotes } from "./notes/answer.ts";
import { hearRivals } from "./notes/conflicts.ts";
import type { Heard } from "./notes/conflicts.ts";
import { CONTROLS } from "./notes/controls.ts";
import { readOut, readoutsFor } from "./readouts/index.ts";
import type { Readout } from "./readouts/index.ts";
import { Reads } from "./reads.ts";
import type { ReaderParts, Watching } from "./reads.ts";
import { routeNotes, searchesFor, traceRouting } from "./route.ts";
import type { Routed } from "./route.ts";
import type { ReadMode, Trace } from "./trace.ts";

export interface Asking extends Watching {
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
    const { read, onRouted } = this.#asking;
    onRouted?.(this.#trace.routing);
    const outcome =
      read === "colocated" || read === "text"
        ? await this.#fromControl(read)
        : ((await this.#fromReadouts()) ?? (await this.#fromFindings()) ?? (await this.#fromNotes()));
    const trace = { ...this.#trace, ms: this.#elapsed };
    if (!("reason" in outcome)) {
      this.#asking.onText?.(outcome.answer);
      return { ...outcome, trace };
    }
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
    return {
      reason: `No note${this.#filtered ? " that passes the filters" : ""} shares a word with the question, or is close to it in meaning.`,
    };
  }

  /** The model is loaded only once there is something to read. */
  readonly #reads = (): Promise<Reads> => (this.#reading ??= this.#load());

  async #load(): Promise<Reads> {
    const before = this.#elapsed;
    const engine = await this.#parts.engine();
    this.#trace.loadMs = this.#elapsed - before;
    return new Reads(this.#parts, engine, this.#question, this.#trace, this.#asking);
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
    const likelihood = isAboutFindings(near);
    if (!likelihood) return undefined;
    const outcome = await this.#readFindings(query, k, filter);
    const [lead] = near.notes;
    const notesMayKnow = likelihood === "perhaps" ? near.notes.some(({ card }) => !card.finding) : !lead!.card.finding;
    return "reason" in outcome && notesMayKnow ? undefined : outcome;
  }

  async #readFindings(query: string, k: number, filter: Filter): Promise<Outcome> {
    const wide = routeNotes(this.#parts, query, LIMITS.routedNotes, filter);
    const selected = selectFindings(this.#question, wide, filter);
    if ("reason" in selected) return selected;
    const { findings, rest } = selected;
    if (
      wide.notes.length === LIMITS.routedNotes &&
      findings.includes(wide.notes.findLast(({ card }) => card.finding)!)
    ) {
      return { reason: "Too many findings fit to be sure of having them all. Narrow them with --since and --until." };
    }
    this.#trace.routing = traceRouting({ ...wide, notes: findings, chain: [] }, this.#elapsed);
    return answerFromFindings(this.#reads, rest, findings, k);
  }

  async #fromNotes(): Promise<Outcome> {
    const routed = withoutFindings(this.#routed);
    if (routed.notes.length === 0) return this.#unrouted;
    const { read, k, filter } = this.#asking;
    const reply = await answerFromNotes(this.#reads, {
      question: this.#question,
      routed,
      k,
      restating: read === "restate",
      tagger: this.#parts.tagger,
      ...searchesFor(this.#parts, routed.terms, filter),
    });
    if ("reason" in reply) return reply;
    return reply.step.rejected ? UNSAID : hearRivals(this.#parts, await this.#reads(), reply, filter);
  }

  async #fromControl(control: keyof typeof CONTROLS): Promise<Outcome> {
    if (this.#routed.notes.length === 0) return this.#unrouted;
    const { step, notes } = await CONTROLS[control](await this.#reads(), this.#routed.notes);
    return step.rejected ? UNSAID : { answer: step.text, sources: notes };
  }
}

export function ask(parts: ReaderParts, question: string, asking: Asking): Promise<Answer> {
  return new Inquiry(parts, question, asking).answer();
}
