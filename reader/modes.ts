/** The ways to get from routed notes to an answer. */
import { MasreadError } from "../errors.ts";
import { LATER, noteText } from "../model/index.ts";
import type { LiveNote } from "../store/index.ts";
import { isFact, newestLike, revises, shortfall } from "./evidence.ts";
import type { Candidate } from "./evidence.ts";
import { isYesOrNo } from "./reads.ts";
import type { Reply, Reads } from "./reads.ts";
import type { Routed } from "./route.ts";
import type { ReadMode } from "./trace.ts";

/** How much surer, in log confidence, a read must be for each part of the lead's match that its note lacks. */
const RANK_PRIOR = 3;

/** A read this sure of the best note settles a question that only a shared word or name links to another note. */
const SURE = 0.9;

/** Returns the best reply, which may be a rejected one. */
type Mode = (reads: Reads, routed: Routed) => Promise<Reply>;

/** Short masked reads, best note first, until no note that is left could overtake the surest answer. */
async function readUntilSure(reads: Reads, { terms, notes, chain }: Routed): Promise<Reply> {
  const lead = newestLike(chain[0]!, notes);
  const first = reads.grounded(await reads.answer([lead]));
  const quoted = (first.step.rejected || isYesOrNo(first.step.text)) && (await reads.quoteForChoice(lead));
  if (quoted) return quoted;
  const sureness = ({ step }: Reply): number => (step.rejected ? -Infinity : Math.log(step.confidence!));
  let best = { reply: first, score: sureness(first) };
  for (const note of notes) {
    const prior = RANK_PRIOR * Math.min(0, note.direct / chain[0]!.direct - 1);
    const overtaken = !first.step.rejected && (newestLike(note, notes) !== note || revises(lead, note, terms));
    if (note === lead || overtaken || prior <= best.score || shortfall(terms, [note])) continue;
    const reply = reads.grounded(await reads.answer([note]));
    if (sureness(reply) + prior > best.score) best = { reply, score: sureness(reply) + prior };
  }
  return best.reply;
}

async function composeInTime(reads: Reads, older: Candidate, newer: Candidate): Promise<Reply> {
  const given = `${await reads.restate(older)}\n${LATER}${await reads.restate(newer)}`;
  return reads.grounded(await reads.answer([], given, [older, newer]));
}

async function composeRestated(reads: Reads, notes: Candidate[]): Promise<Reply> {
  const texts: string[] = [];
  for (const note of notes) texts.push(await reads.restate(note));
  return reads.grounded(await reads.answer([], texts.join("\n"), notes));
}

/** Restating a paragraph costs more than reading it as text, so a long hop gives only its short answer. */
async function composeChain(reads: Reads, { terms, chain }: Routed): Promise<Reply> {
  if (chain.every(isFact)) return composeRestated(reads, chain);
  const [first, ...later] = chain as [Candidate, ...Candidate[]];
  const maySuffice =
    !shortfall(terms, [first]) &&
    later.every(({ via, direct }) => via && via.link !== "subject" && direct < first.direct);
  const earlier = chain.slice(0, -1);
  const lines: string[] = [];
  for (const note of earlier) {
    if (isFact(note)) {
      lines.push(await reads.restate(note));
      continue;
    }
    const reply = reads.grounded(await reads.answer([note]));
    const { text, confidence, rejected } = reply.step;
    if (rejected) continue;
    if (note === first && maySuffice && confidence! >= SURE) return reply;
    lines.push(noteText({ subject: note.card.subject, text }));
  }
  return reads.grounded(await reads.answer(chain.slice(-1), lines.join("\n"), earlier));
}

/**
 * A mode, from its way with one note and its way with a chain. Both heed a later note that revises an earlier one,
 * which words alone would miss: "Is the road open?" matches "open" better than the later "closed", and "open or
 * closed?" seems to span the two. A bare yes or no cannot show which note it is about, so then the model hears both.
 */
function modeOf(single: Mode, spanning: Mode): Mode {
  return async (reads, routed) => {
    const { terms, notes, chain } = routed;
    if (chain.length > 1) {
      const [older, newer] = chain.toSorted((a, b) => a.at - b.at) as [Candidate, Candidate];
      if (chain.length > 2 || !revises(newer, older, terms)) return spanning(reads, routed);
      const reply = await single(reads, { terms, notes: [newer], chain: [newer] });
      return reply.step.rejected || isYesOrNo(reply.step.text) ? composeInTime(reads, older, newer) : reply;
    }
    const reply = await single(reads, routed);
    const read = notes.find(({ id }) => id === reply.notes[0]!.id)!;
    const revision = notes.toSorted((a, b) => b.at - a.at).find((note) => revises(note, read, terms));
    return revision && isYesOrNo(reply.step.text) ? composeInTime(reads, read, revision) : reply;
  };
}

const masked = modeOf(readUntilSure, composeChain);

/** The paper's read: restate each fragment on the walk's path, then compose. */
const restate = modeOf(
  (reads, { notes, chain }) => composeRestated(reads, [newestLike(chain[0]!, notes)]),
  (reads, { chain }) => composeRestated(reads, chain),
);

/** The control without a mask: all routed blocks in one cache. */
const colocated: Mode = (reads, { notes }) => reads.answer(notes);

/** The control without blocks: plain retrieval-augmented generation. */
const text: Mode = (reads, { notes }) => reads.answer([], notes.map(sourceText).join("\n"), notes);

function sourceText({ card: { subject, text } }: LiveNote): string {
  if (text === undefined)
    throw new MasreadError("INVALID_INPUT", "The text read needs sources, and this store keeps none.");
  return noteText({ subject, text });
}

export const MODES: Record<ReadMode, Mode> = { masked, restate, colocated, text };
