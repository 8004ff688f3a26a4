import { z } from "zod";
import type { CallOptions } from "../progress.ts";
import { ask as read, READ_MODES, routeNotes } from "../reader/index.ts";
import type { ReadMode, Readout, Step, Trace } from "../reader/index.ts";
import type { NoteId } from "../store/index.ts";
import { blockSource } from "./blocks.ts";
import { Meanings } from "./meaning.ts";
import type { WordsOnly } from "./meaning.ts";
import { checked, Count, FILTER_OPTIONS, refuseUnknown, toFilter, toQuestion } from "./options.ts";
import type { FilterOptions } from "./options.ts";
import type { Replica } from "./replica.ts";
import { sourcesOf, viewOf } from "./views.ts";
import type { NoteView } from "./views.ts";

export interface RecallOptions extends FilterOptions, CallOptions {
  /** The most notes to return. The default is 5. */
  k?: number;
}

export interface RecallResult extends WordsOnly {
  /** Best first. */
  notes: (NoteView & { score: number })[];
  /** Present when notes had to be left out. `verify` can repair them. */
  damaged?: string[];
}

export interface AskOptions extends FilterOptions, CallOptions {
  /** The default is `masked`. `colocated` and `text` are controls, for comparison. */
  read?: ReadMode;
  /** The most notes to consider. The default is 4. */
  k?: number;
  /** Streams each read as it is decoded: `text` is all of it so far. A later read may supersede it. */
  onText?: (text: string) => void;
  /** Called with the route, before the model is loaded. */
  onRouted?: (routing: Trace["routing"]) => void;
  /** Called after each use of the model. Only the final trace says which steps were not taken. */
  onStep?: (step: Step) => void;
}

export interface AskResult extends WordsOnly {
  /** Null when nothing stored answers the question. `trace.reason` then says why. */
  answer: string | null;
  sources: NoteView[];
  /** Present when sources are in conflict: what each says. `answer` then joins those with "or". */
  conflict?: { id: string; answer: string | null }[];
  /** Present when counts or values gave the answer: what the model was told, with the intervals of estimates. */
  readouts?: Readout[];
  trace: Trace;
}

const Recalling = z.object({ k: Count.default(5) });
const Asking = z.object({ k: Count.default(4), read: z.enum(READ_MODES).default("masked") });

export async function recall(replica: Replica, question: string, options: RecallOptions): Promise<RecallResult> {
  refuseUnknown(options, `k ${FILTER_OPTIONS}`);
  const { k } = checked(Recalling, options, "options");
  const [filter, text] = [toFilter(options), toQuestion(question)];
  const meanings = new Meanings(replica, options);
  const embedding = await meanings.question(text);
  const { store, tagger } = replica;
  const { notes, damaged } = routeNotes({ store, tagger, embedding }, text, k, filter);
  const views = notes.map((note) => ({ ...viewOf(store, note, filter), score: note.score }));
  return { notes: views, ...(damaged && { damaged }), ...meanings.report };
}

export async function ask(replica: Replica, question: string, options: AskOptions): Promise<AskResult> {
  refuseUnknown(options, `read k onText onRouted onStep ${FILTER_OPTIONS}`);
  const { signal, onText, onRouted, onStep } = options;
  const [filter, text] = [toFilter(options), toQuestion(question)];
  const asking = { ...checked(Asking, options, "options"), filter, signal, onText, onRouted, onStep };
  const meanings = new Meanings(replica, options);
  const embedding = await meanings.question(text);
  const { store, tagger } = replica;
  const parts = {
    store,
    tagger,
    embedding,
    engine: () => replica.engine(options),
    blockOf: blockSource(store, options),
  };
  const { answer, sources, conflict, readouts, trace } = await read(parts, text, asking);
  // What was forgotten while the model ran must not come out after all.
  const used = [...sources.map(({ id }) => id), ...trace.steps.flatMap(({ mask }) => mask)];
  if (used.some((id) => store.notes.retraction(id as NoteId))) return ask(replica, question, options);
  return {
    answer,
    sources: [...sourcesOf(readouts ?? []), ...sources.map((note) => viewOf(store, note, filter))],
    ...(readouts && { readouts }),
    ...(conflict && { conflict: conflict.map((side) => ({ id: side.note.id, answer: side.answer })) }),
    ...meanings.report,
    trace,
  };
}
