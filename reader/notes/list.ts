/** A question whose answer is spread over short notes, an item in each. */
import { LIMITS } from "../../limits.ts";
import { similarityOf, vectorOf } from "../../store/index.ts";
import { isFact, revises } from "../evidence.ts";
import type { Holder } from "../evidence.ts";
import type { Reply } from "../reads.ts";
import { isYesOrNo, pluralIn } from "../wanted.ts";
import { keysOf } from "../wording.ts";
import { alikes, readNote } from "./lookup.ts";
import type { Lookup } from "./lookup.ts";

/** Items of one list lie further apart in meaning than two versions of one fact. */
const SAME_LIST = 0.25;

/** Two notes that differ in a word are this close in meaning if the words are opposites, and not if they are unrelated. */
const OPPOSITE = 0.75;

/** "Pump 7 is online" takes "Pump 7 is offline" off the list, though it does not match the question. "Pump 7 is red" does not. */
function isOutdated({ newestWith, routed }: Lookup, note: Holder, item: string, listed: Holder[]): boolean {
  const vector = vectorOf(note.card.sidecar);
  const opposes = ({ card }: Holder): boolean => ((vector && similarityOf(vector, card.sidecar)) ?? 1) >= OPPOSITE;
  const isListed = ({ id }: Holder): boolean => listed.some((other) => other.id === id);
  return newestWith(item).some((other) => !isListed(other) && revises(other, note, routed.terms) && opposes(other));
}

/** Undefined unless the question asks for several things, and several notes may each give one. */
export async function readList(lookup: Lookup): Promise<Reply | undefined> {
  const { question, routed, reads } = lookup;
  const [plural, lead] = [pluralIn(question), routed.chain[0]!];
  const listed = plural && routed.chain.length === 1 && isFact(lead) ? alikes(lookup, lead, SAME_LIST) : [];
  if (listed.length < 2) return undefined;
  // A note that itself speaks of "the opening hours" gives them all, and an older one is out of date.
  const { text: newest } = await reads.restate(listed[0]!);
  if (newest.toLowerCase().split(/\W+/).includes(plural!.toLowerCase())) return undefined;

  const items = new Map<string, Reply>();
  for (const note of listed.slice(0, LIMITS.listedNotes).toReversed()) {
    const reply = await readNote(lookup, note);
    const { text, rejected } = reply.step;
    if (rejected || isYesOrNo(text) || isOutdated(lookup, note, text, listed)) continue;
    items.set(keysOf(text).join(), reply);
  }
  const unread = listed.length > LIMITS.listedNotes ? " (and older notes, which recall lists)" : "";
  const text = [...items.values()].map(({ step }) => step.text.replace(/\.$/, "")).join(", ");
  const list = reads.combine([...items.values()], text + unread);
  if (items.size === 0) list.step.rejected = "the notes do not say";
  return list;
}
