/** A question that spans notes: one leads to the next, and the last usually holds the answer. */
import { isFact } from "../evidence.ts";
import type { Candidate, Holder } from "../evidence.ts";
import type { Judged } from "../reads.ts";
import { isYesOrNo } from "../wanted.ts";
import { composeRestated, readNote } from "./lookup.ts";
import type { Lookup } from "./lookup.ts";
import { extend, lackedBy, renew, takeFork } from "./trail.ts";

/** The merit that an earlier hop's answer must have over that of the hop which it leads to. */
const HANDICAP = 0.7;

/** A read with this merit is not worth a second opinion. A short note has fewer ways to mislead. */
const SURE = { paragraph: -0.3, fact: -1 };

/**
 * Restating a paragraph costs more than reading it as text, and a small model is misled by what an earlier hop said.
 * So each hop gets the whole question by itself, the last one first, until no earlier one could do better.
 */
async function readBackwards(lookup: Lookup, chain: Candidate[]): Promise<Judged> {
  let best: Judged | undefined;
  for (const [i, note] of [...chain.entries()].toReversed()) {
    const handicap = chain[i + 1]?.via ? HANDICAP : 0;
    if (best && best.merit >= Math.min(SURE.paragraph, -handicap)) break;
    const reply = await readNote(lookup, note);
    // The walk came by the earlier hops, so they are sources too.
    const notes = note.via ? chain.slice(0, i + 1) : [note];
    if (!best || reply.merit - handicap > best.merit) best = { ...reply, notes, merit: reply.merit - handicap };
  }
  return best!;
}

/** The question names the first hop, and asks for something that only the last one speaks of. */
function endsAtAnswer({ routed: { terms } }: Lookup, chain: Holder[]): boolean {
  const earlier = chain.slice(0, -1).flatMap(({ matched }) => matched);
  const added = chain.at(-1)!.matched.filter((i) => !earlier.includes(i));
  const isName = (i: number): boolean => terms[i]!.specific;
  return added.length > 0 && !added.some(isName) && earlier.some(isName);
}

/** Short notes are restated and composed, unless the last alone gives a sure answer. */
async function readFacts(lookup: Lookup, chain: Holder[]): Promise<Judged> {
  const { restating, reads } = lookup;
  const reply =
    !restating && endsAtAnswer(lookup, chain) && (await reads.judged(chain.slice(-1), { behind: chain.slice(0, -1) }));
  return reply && reply.merit >= SURE.fact ? reply : composeRestated(reads, chain);
}

export async function followChain(lookup: Lookup): Promise<Judged> {
  const { chain } = lookup.routed;
  if (!chain.every(isFact))
    return lookup.restating ? composeRestated(lookup.reads, chain) : readBackwards(lookup, chain);
  if (!chain[1]!.via) return composeRestated(lookup.reads, chain);
  const taken = await takeFork(lookup, chain);
  return Array.isArray(taken) ? readFacts(lookup, renew(lookup, extend(lookup, taken))) : taken;
}

/** The walk found one note, which lacks part of the question. Its answer may be only the way to the note that has the rest. */
export async function readOnward(lookup: Lookup, reply: Judged): Promise<Judged> {
  const { tagger, routed, route, reads } = lookup;
  const { text, rejected } = reply.step;
  const read = routed.notes.find(({ id }) => id === reply.notes[0]!.id) ?? routed.chain[0]!;
  if (reply.notes.length > 1 || isYesOrNo(text)) return reply;
  if (isFact(read)) {
    const chain = extend(lookup, [read], rejected ? undefined : text);
    if (chain.length === 1) return reply;
    const taken = await takeFork(lookup, chain);
    const composed = Array.isArray(taken) ? await composeRestated(reads, renew(lookup, extend(lookup, taken))) : taken;
    return composed.step.text === text || (composed.step.rejected && Array.isArray(taken)) ? reply : composed;
  }
  const lacking = lackedBy(lookup, [read]);
  const isAbout = ({ card: { subject } }: Holder): boolean =>
    !!subject && subject !== read.card.subject && tagger.support(text, [tagger.sidecar({ text: subject })]) === 1;
  const next = !rejected && route(text).find((note) => isAbout(note) && note.matched.some((i) => lacking.includes(i)));
  const onward = next && (await readNote(lookup, next));
  return onward && onward.merit > reply.merit - HANDICAP ? { ...onward, notes: [read, next] } : reply;
}
