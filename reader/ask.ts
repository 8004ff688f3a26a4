import type { Watch } from "../model/index.ts";
import { route } from "../routing/index.ts";
import type { RoutedNote } from "../routing/index.ts";
import type { Filter, LiveNote } from "../store/index.ts";
import { shortfall, withQualifiers } from "./evidence.ts";
import type { Candidate } from "./evidence.ts";
import { answerFromFindings, findingQuery, findingsAsked, isAboutFindings, MAX_FINDINGS } from "./findings.ts";
import { MODES } from "./modes.ts";
import type { Routed } from "./modes.ts";
import { isGuess, Reads } from "./reads.ts";
import type { Reply, ReaderParts } from "./reads.ts";
import { readOut, readoutsFor } from "./readouts/index.ts";
import type { Readout } from "./readouts/index.ts";
import type { ReadMode, Trace } from "./trace.ts";

export interface Asking extends Watch {
  read: ReadMode;
  k: number;
  filter: Filter;
}

export interface Answer {
  /** Null when nothing stored answers the question. The trace then says why. */
  answer: string | null;
  sources: LiveNote[];
  /** When a source is one of several concurrent replacements: what each of them says. */
  conflict?: { note: LiveNote; answer: string | null }[];
  readouts?: Readout[];
  trace: Trace;
}

/** Routes and loads the notes on one snapshot, so that none is retracted in between. */
export function routeNotes(
  { store, tagger }: Pick<ReaderParts, "store" | "tagger">,
  question: string,
  k: number,
  filter: Filter,
): Routed {
  return store.db.read(() => {
    const { terms, notes, chain } = route(store.tagIndex(filter), tagger, question, k);
    const load = (routed: RoutedNote): Candidate => ({ ...store.notes.live(routed.id)!, ...routed });
    const candidates = notes.map(load);
    return {
      terms,
      notes: candidates,
      chain: chain.flatMap(({ id }) => candidates.find((note) => note.id === id) ?? []),
    };
  });
}

function startTrace(read: ReadMode, { terms, notes, chain }: Routed, ms: number): Trace {
  const words = terms.map(({ word }) => word);
  const routed = notes.map(({ id, score, matched, via }) => ({
    id,
    score,
    matched: matched.map((i) => words[i]!),
    via,
  }));
  const routing = { terms: words, notes: routed, chain: chain.map(({ id }) => id), ms };
  return { read, routing, loadMs: 0, blocks: [], steps: [], evaluatedTokens: 0, ms };
}

export async function ask(
  parts: ReaderParts,
  question: string,
  { read, k, filter, ...watch }: Asking,
): Promise<Answer> {
  const started = performance.now();
  const routed = routeNotes(parts, question, k, filter);
  const trace = startTrace(read, routed, performance.now() - started);
  const end = (answer: Omit<Answer, "trace">, reason?: string): Answer => ({
    ...answer,
    trace: { ...trace, reason, ms: performance.now() - started },
  });
  let hint: string | undefined;
  const nothing = (reason: string): Answer => end({ answer: null, sources: [] }, hint ? `${reason} ${hint}` : reason);

  let reading: Promise<Reads> | undefined;
  const load = async (): Promise<Reads> => {
    const loading = performance.now();
    const reads = new Reads(parts, await parts.engine(), question, trace, watch);
    trace.loadMs = performance.now() - loading;
    return reads;
  };
  const startReading = (): Promise<Reads> => (reading ??= load());

  const isControl = read === "colocated" || read === "text";
  // Streams and variables have no scope, writer or time, so no filter admits them.
  const filtered = Object.values(filter).some((value) => value !== undefined);
  const worked: Awaited<ReturnType<typeof readoutsFor>> =
    isControl || filtered ? {} : await readoutsFor(parts.store, question, routed);
  if ("readouts" in worked) {
    const answer = await readOut(startReading, worked);
    if (answer !== undefined)
      return end({ answer, sources: worked.note ? [worked.note] : [], readouts: worked.readouts });
  } else hint = worked.hint;

  const query = findingQuery(question, filter);
  const near = isControl ? undefined : query === question ? routed : routeNotes(parts, query, k, filter);
  if (near && isAboutFindings(near)) {
    const wide = routeNotes(parts, query, 2 * MAX_FINDINGS, filter);
    const asked = findingsAsked(question, wide, filter);
    if (asked.length > 0) {
      trace.routing = startTrace(read, { ...wide, notes: asked, chain: [] }, performance.now() - started).routing;
      const found = await answerFromFindings(startReading, question, asked, k);
      return "reason" in found ? nothing(found.reason) : end(found);
    }
    if (near.notes[0]!.card.finding) return nothing("No finding is of that series, kind and time.");
  }

  if (routed.notes.length === 0)
    return nothing(`No note${filtered ? " that passes the filters" : ""} shares a word with the question.`);
  const lack = isControl ? undefined : shortfall(withQualifiers(question, routed), routed.chain);
  if (lack) return nothing(lack);

  const reads = await startReading();
  const reply = await MODES[read](reads, routed);
  if (!isControl && isGuess(reply, question, parts.tagger))
    reply.step.rejected = "it is a guess at what the notes do not mention";
  if (reply.step.rejected) return nothing("The closest notes were read, and do not say.");
  return end(
    isControl ? { answer: reply.step.text, sources: reply.notes } : await hearRivals(parts, reads, reply, filter),
  );
}

/** No conflict is settled silently: each concurrent replacement of a source is read in its place, and all answers are given. */
async function hearRivals(
  { store }: ReaderParts,
  reads: Reads,
  reply: Reply,
  filter: Filter,
): Promise<Omit<Answer, "trace">> {
  const { step, notes } = reply;
  const conflict: NonNullable<Answer["conflict"]> = [];
  for (const note of notes) {
    const rivals = store.notes.conflicts(note.id, filter).flatMap((id) => store.notes.live(id) ?? []);
    if (rivals.length === 0 || conflict.some((side) => side.note.id === note.id)) continue;
    conflict.push({ note, answer: step.text });
    const others = notes.filter((other) => other !== note && !rivals.some(({ id }) => id === other.id));
    const given: string[] = [];
    for (const other of others) given.push(await reads.restate(other));
    for (const rival of rivals) {
      const heard = reads.grounded(await reads.answer([rival], given.join("\n"), others)).step;
      conflict.push({ note: rival, answer: heard.rejected ? null : heard.text });
    }
  }
  if (conflict.length === 0) return { answer: step.text, sources: notes };
  const sources = new Map([...notes, ...conflict.map(({ note }) => note)].map((note) => [note.id, note]));
  const answers = new Set(conflict.flatMap(({ answer }) => answer ?? []));
  return { answer: [...answers].join(" or "), sources: [...sources.values()], conflict };
}
