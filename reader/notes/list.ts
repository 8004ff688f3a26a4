/** A question whose answer is spread over short notes, an item in each. */
import { LIMITS } from "../../limits.ts";
import { similarityOf, vectorOf } from "../../store/index.ts";
import { isFact, revises } from "../evidence.ts";
import type { Holder } from "../evidence.ts";
import type { Reply } from "../reads.ts";
import { isYesOrNo, pluralIn } from "../wanted.ts";
import { alikes, readNote } from "./lookup.ts";
import type { Lookup } from "./lookup.ts";
import { denies } from "./phrases.ts";

/** Items of one list lie further apart in meaning than two versions of one fact. */
const SAME_LIST = 0.25;

/** Two notes that differ in a word are this close in meaning if the words are opposites, and not if they are unrelated. */
const OPPOSITE = 0.75;

/** Whether the note says "not" where the question does not, or the reverse. */
function isContrary({ question, tagger, routed: { terms } }: Lookup, { card, matched }: Holder): boolean {
  const words = matched.map((i) => terms[i]!.word);
  return denies(tagger, card.sidecar, words) !== denies(tagger, tagger.sidecar({ text: question }), words);
}

/**
 * "Pump 7 is online" takes "Pump 7 is offline" off the list, though it does not match the question, and so does
 * "Pump 7 is no longer offline". "Pump 7 is red" does not.
 */
function isOutdated(lookup: Lookup, note: Holder, item: string, listed: Holder[]): boolean {
  const vector = vectorOf(note.card.sidecar);
  const opposes = ({ card }: Holder): boolean => ((vector && similarityOf(vector, card.sidecar)) ?? 1) >= OPPOSITE;
  const isListed = ({ id }: Holder): boolean => listed.some((other) => other.id === id);
  const reverses = (other: Holder): boolean =>
    revises(other, note, lookup.routed.terms) && (isContrary(lookup, other) || opposes(other));
  const asked = [lookup.tagger.sidecar({ text: lookup.question })];
  // An item may be a whole sentence, whose "offline" the later note does not have.
  const own = item.split(/\s+/).filter((word) => lookup.tagger.support(word, asked) < 1);
  return lookup.newestWith(own.join(" ")).some((other) => !isListed(other) && reverses(other));
}

/** A note that itself speaks of "the opening hours" gives them all. "Pumps 5 and 6" are only some. */
function givesAll(text: string, plural: string): boolean {
  return new RegExp(String.raw`\b${plural}\b(?! \S*\d\S*(,| and) )`, "i").test(text);
}

/** A note with every word of the question belongs on the list, so if the model picks no item from it, it is quoted whole. */
async function readItem(lookup: Lookup, note: Holder): Promise<Reply> {
  const reply = await readNote(lookup, note);
  const failed = reply.step.rejected || isYesOrNo(reply.step.text);
  const fits = note.matched.length === lookup.routed.terms.length;
  return failed && fits ? { step: await lookup.reads.restate(note), notes: [note] } : reply;
}

/** Undefined unless the question asks for several things, and several notes may each give one. */
export async function readList(lookup: Lookup): Promise<Reply | undefined> {
  const { question, routed, reads } = lookup;
  const [plural, lead] = [pluralIn(question), routed.chain[0]!];
  if (!plural || routed.chain.length > 1 || !isFact(lead)) return undefined;
  const alike = alikes(lookup, lead, SAME_LIST);
  if (alike.length < 2 || givesAll((await reads.restate(alike[0]!)).text, plural)) return undefined;
  const listed = alike.filter((note) => !isContrary(lookup, note));

  const items = new Map<string, Reply>();
  for (const note of listed.slice(0, LIMITS.listedNotes).toReversed()) {
    const reply = await readItem(lookup, note);
    const { text, rejected } = reply.step;
    if (rejected || isYesOrNo(text) || isOutdated(lookup, note, text, listed)) continue;
    items.set(text.toLowerCase().replace(/\.$/, ""), reply);
  }
  const unread = listed.length > LIMITS.listedNotes ? " (and older notes, which recall lists)" : "";
  const text = [...items.values()].map(({ step }) => step.text.replace(/\.$/, "")).join(", ");
  const list = reads.combine([...items.values()], text + unread);
  if (items.size === 0) list.step.rejected = "the notes do not say";
  return list;
}
