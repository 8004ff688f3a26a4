/** A question that one note answers. */
import { LATER } from "../../model/index.ts";
import { isFact, revises, shortfall } from "../evidence.ts";
import type { Candidate, Holder } from "../evidence.ts";
import type { Judged } from "../reads.ts";
import { ageWanted, isYesOrNo } from "../wanted.ts";
import { alikes, composeRestated, holdsMost, readNote } from "./lookup.ts";
import type { Lookup } from "./lookup.ts";
import { isAboutAnother } from "./phrases.ts";

/** The log of a note's odds against the best one, times this, adds to the merit of its answer. */
const RANK_PRIOR = 2;

/** A note is not read if its answer would score less than this at best. */
const HOPELESS = -4;

/** A newer note that is less close in meaning by more than this speaks of something else. */
const SAME_TOPIC = 0.12;

/** An answer below this merit has a flaw, so an older note is heard as well. */
const SOUND = -2.5;

/** To "Is it open or closed?", a short note that says one of the two is an answer in itself. */
async function quoteForChoice({ question, tagger, reads }: Lookup, note: Holder): Promise<Judged | undefined> {
  const options = /(\S+) or (\S+)/.exec(question)?.slice(1) ?? [];
  const held = options.filter((option) => tagger.support(option, [note.card.sidecar]) === 1);
  if (held.length !== 1) return undefined;
  const step = await reads.restate(note);
  return reads.judge([note]).rejection(step.text) ? undefined : { step, notes: [note], merit: 0 };
}

/** A bare yes or no cannot show which note it is about. So if a later note revises this one, the model hears both. */
async function readFact(lookup: Lookup, note: Holder, others: Holder[]): Promise<Judged> {
  const reply = await readNote(lookup, note);
  const bare = isYesOrNo(reply.step.text);
  const quoted = (bare || reply.step.rejected) && (await quoteForChoice(lookup, note));
  if (quoted || !bare) return quoted || reply;
  const revision = others.toSorted((a, b) => b.at - a.at).find((other) => revises(other, note, lookup.routed.terms));
  return revision ? composeRestated(lookup.reads, [note, revision], undefined, LATER) : reply;
}

/** "The original plan was ..." needs no search among older notes. */
function isSaid({ routed: { terms } }: Lookup, { matched }: Holder): boolean {
  return matched.some((i) => ageWanted(terms[i]!.word));
}

/** Of the short notes that match alike, the newest that gives an answer counts, unless the question asks for an older one. */
async function readByAge(lookup: Lookup, lead: Holder): Promise<{ reply: Judged; heard: Holder[] }> {
  const { terms, notes } = lookup.routed;
  const alike = alikes(lookup, lead, SAME_TOPIC);
  const onTheThing = alike.filter((note) => !isAboutAnother(lookup.tagger, note, lookup.question));
  const newestFirst = onTheThing.length > 0 ? onTheThing : alike;
  const older = newestFirst.length > 1 && !isSaid(lookup, lead) ? ageWanted(lookup.question) : undefined;
  const inOrder = older?.age === "oldest" ? newestFirst.toReversed() : newestFirst.slice(older ? 1 : 0);
  const names = lead.matched.flatMap((i) => (terms[i]!.specific ? terms[i]!.word : []));
  const later = [...notes, ...lookup.newestWith(names.join(", "))];
  const heard: Holder[] = [];
  // A value that the model cannot read has still replaced the one before it.
  const isOvertaken = (note: Holder): boolean =>
    heard.some(
      (read) => holdsMost(lookup, read) && (revises(read, note, terms) || (older && revises(note, read, terms))),
    );
  let best: Judged | undefined;
  for (const note of inOrder) {
    if (heard.length === lookup.k || (best && best.merit > SOUND)) break;
    if (isOvertaken(note)) continue;
    const reply = await (older ? readNote(lookup, note, older.rest) : readFact(lookup, note, later));
    if (!best || reply.merit > best.merit) best = reply;
    heard.push(note);
  }
  const passed = best!.step.rejected
    ? notes.filter(isOvertaken)
    : [...alike, ...notes.filter((note) => revises(heard[0]!, note, terms))];
  return { reply: best!, heard: [...heard, ...passed] };
}

/** Short masked reads, best note first, until no note that is left could overtake the best answer. */
export async function readUntilSure(lookup: Lookup, lead: Candidate): Promise<Judged> {
  const { terms, notes } = lookup.routed;
  const { reply, heard } = isFact(lead)
    ? await readByAge(lookup, lead)
    : { reply: await readNote(lookup, lead), heard: [lead] };
  let best = { reply, score: reply.merit };
  for (const note of notes) {
    const prior = RANK_PRIOR * Math.min(0, Math.log(note.score / lead.score));
    if (prior <= Math.max(HOPELESS, best.score) || heard.some(({ id }) => id === note.id) || shortfall(terms, [note]))
      continue;
    const other = await readNote(lookup, note);
    if (other.merit + prior > best.score) best = { reply: other, score: other.merit + prior };
  }
  return best.reply;
}
