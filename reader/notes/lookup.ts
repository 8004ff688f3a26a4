import type { Tagger } from "../../routing/index.ts";
import type { LiveNote } from "../../store/index.ts";
import { isFact } from "../evidence.ts";
import type { Holder } from "../evidence.ts";
import type { Judged, Reads } from "../reads.ts";
import type { Routed, Searches } from "../route.ts";

/** One question on its way to an answer from notes. */
export interface Lookup extends Searches {
  question: string;
  routed: Routed;
  /** The most notes to read for one answer. */
  k: number;
  /** The paper's read: every note is restated under its mask, and the question is put to the restatements. */
  restating: boolean;
  tagger: Tagger;
  reads: Reads;
}

/** Restates each note under its own mask, and puts the question to all that was recovered. */
export async function composeRestated(
  reads: Reads,
  notes: LiveNote[],
  question?: string,
  between = "",
): Promise<Judged> {
  const texts: string[] = [];
  for (const note of notes) texts.push((await reads.restate(note)).text);
  return reads.judged([], { question, given: texts.join(`\n${between}`), behind: notes });
}

/** Puts the question, or a part of it, to one note. */
export function readNote({ reads, restating }: Lookup, note: LiveNote, question?: string): Promise<Judged> {
  return restating ? composeRestated(reads, [note], question) : reads.judged([note], { question });
}

export function holdsMost({ routed: { terms } }: Lookup, { matched }: Holder): boolean {
  return 2 * matched.length > terms.length;
}

/**
 * The short notes that match the question in every word that `lead` does, newest first. They keep its names and numbers
 * in their places: "locker 1049 has the code 1031" is not about locker 1031. Unless those words are most of the question,
 * they must also come within `margin` of it in meaning.
 */
export function alikes(lookup: Lookup, lead: Holder, margin: number): Holder[] {
  const { question, tagger, routed, newestWith } = lookup;
  const words = lead.matched.map((i) => routed.terms[i]!.word);
  const floor = holdsMost(lookup, lead) ? -1 : (lead.similarity ?? -1) - margin;
  const phrases = tagger.namingPairs(question).filter((tag) => lead.card.sidecar.tags.includes(tag));
  const others = newestWith(words.join(", ")).filter(
    (note) =>
      note.id !== lead.id &&
      isFact(note) &&
      (note.similarity ?? 1) >= floor &&
      phrases.every((tag) => note.card.sidecar.tags.includes(tag)),
  );
  return [lead, ...others].toSorted((a, b) => b.at - a.at);
}
