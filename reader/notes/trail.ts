/** The walk stops early, and cannot tell one link from another. Between short notes, the reader adds hops and corrects them. */
import { spareWords } from "../../routing/index.ts";
import { isFact, revises } from "../evidence.ts";
import type { Holder } from "../evidence.ts";
import type { Judged } from "../reads.ts";
import { readNote } from "./lookup.ts";
import type { Lookup } from "./lookup.ts";
import { isAboutAnother } from "./phrases.ts";

const MAX_HOPS = 6;

/** The merit at which a note's own word on where the question leads overrules the walk. */
const TRUSTED = -1.5;

/** The stretch of the question that describes the second hop: "Ana's mentor" in "Where does Ana's mentor live?". */
function description({ question, routed: { terms } }: Lookup, first: Holder, second: Holder): string | undefined {
  const own = first.matched.filter((i) => !second.matched.includes(i)).map((i) => terms[i]!.word);
  const places = own.flatMap((word) => [question.indexOf(word), question.indexOf(word) + word.length]);
  const stretch = places.includes(-1) ? "" : question.slice(Math.min(...places), Math.max(...places));
  return / of |['’]s /i.test(stretch) ? stretch : undefined;
}

/**
 * Where the first note names several things, tags cannot tell which one the question means. So the note is asked, and
 * the way goes on from its answer. Gives that reply, rejected, if it does not settle the way.
 */
export async function takeFork(lookup: Lookup, chain: Holder[]): Promise<Holder[] | Judged> {
  const { question, tagger } = lookup;
  const [first, second] = chain as [Holder, Holder];
  const spare = spareWords(first.card.sidecar, [tagger.sidecar({ text: question }), second.card.sidecar]);
  const described = spare.words.length > 1 && spare.names.length > 0 && description(lookup, first, second);
  if (!described) return chain;
  const reply = await readNote(lookup, first, `Who is ${/ of /.test(described) ? "the " : ""}${described}?`);
  const { text } = reply.step;
  const leadsToSecond = tagger.support(text, [second.card.sidecar]) > 0;
  const namesAnother = tagger.wordTags(text).some((tag) => spare.names.includes(tag));
  if (reply.merit < TRUSTED || leadsToSecond === namesAnother) {
    const isRival = ({ id, matched }: Holder): boolean =>
      id !== first.id && id !== second.id && second.matched.every((i) => matched.includes(i));
    if (!lookup.sharing(spare.names).some(isRival)) return chain;
    reply.step.rejected = "it does not tell which of the notes that follow is meant";
  } else {
    const tells = ({ id, card }: Holder): boolean => id !== first.id && tagger.support(text, [card.sidecar]) === 1;
    const next = leadsToSecond ? second : lookup.route(question.replace(described, () => text)).find(tells);
    if (next) return next === second ? chain : [first, next];
    reply.step.rejected = "no other note tells of it";
  }
  return { ...reply, merit: -Infinity };
}

/** The words of the question that some note has, and none of these. */
export function lackedBy({ routed: { terms } }: Lookup, notes: Holder[]): number[] {
  return [...terms.keys()].filter((i) => terms[i]!.known && !notes.some(({ matched }) => matched.includes(i)));
}

/** The short notes that take up a new name, or else a new word, of the chain's last note. */
function nextHops({ question, tagger, sharing }: Lookup, chain: Holder[], said: string | undefined): Holder[] {
  const known = [tagger.sidecar({ text: question }), ...chain.slice(0, -1).map(({ card }) => card.sidecar)];
  const { words, names } = spareWords(chain.at(-1)!.card.sidecar, known);
  const tags = (names.length > 0 ? names : words).filter((tag) => !said || tagger.wordTags(said).includes(tag));
  const others = sharing(tags).filter((note) => isFact(note) && !chain.some(({ id }) => id === note.id));
  return [...new Map(others.map((note) => [note.id, note])).values()];
}

/**
 * Follows the chain further, for as long as that reaches words of the question that it lacks. `said` is what its last
 * note answered: a note that lacks the answer tends to give the thing that leads to it.
 */
export function extend(lookup: Lookup, chain: Holder[], said?: string): Holder[] {
  let [best, trail] = [chain, chain];
  while (trail.length < MAX_HOPS) {
    const lacking = lackedBy(lookup, trail);
    const gain = ({ matched }: Holder): number => matched.filter((i) => lacking.includes(i)).length;
    const hops = lacking.length > 0 ? nextHops(lookup, trail, trail === chain ? said : undefined) : [];
    const [next] = hops.toSorted((a, b) => gain(b) - gain(a));
    // A hop that gains nothing is taken on trust only where there is no other.
    if (!next || (gain(next) === 0 && hops.length > 1)) break;
    trail = [...trail, next];
    if (gain(next) > 0) best = trail;
  }
  return best;
}

/** The newest note that says what this hop does but for a word. A hop about "Ben's aunt" also gives way to one about Ben. */
function revisionOf(lookup: Lookup, hop: Holder, before: Holder | undefined): Holder | undefined {
  const { question, tagger, routed, sharing, newestWith } = lookup;
  const leads = before ? spareWords(before.card.sidecar, [tagger.sidecar({ text: question })]).words : [];
  const links = leads.filter((tag) => hop.card.sidecar.tags.includes(tag));
  const words = hop.matched.map((i) => routed.terms[i]!.word);
  const strays = (note: Holder): boolean => isAboutAnother(tagger, note, `${question} ${before?.card.text ?? ""}`);
  const replaces = (note: Holder): boolean =>
    words.length > 0 && strays(hop) && !strays(note)
      ? isFact(note)
      : revises(note, hop, routed.terms) && !isAboutAnother(tagger, note, hop.card.text ?? "");
  return (before ? sharing(links) : newestWith(words.join(", "))).find(
    (note) =>
      hop.matched.every((i) => note.matched.includes(i)) &&
      links.every((tag) => note.card.sidecar.tags.includes(tag)) &&
      replaces(note),
  );
}

/**
 * The walk knows nothing of time, so each hop gives way to its revision, and the way goes on from there. "Checkout uses
 * Redis" may only add to "Checkout uses Postgres", so the new way must reach as much of the question as the old one.
 */
export function renew(lookup: Lookup, chain: Holder[]): Holder[] {
  let best = chain;
  for (let i = 0; i < best.length; i++) {
    const revision = revisionOf(lookup, best[i]!, best[i - 1]);
    if (!revision || best.some(({ id }) => id === revision.id)) continue;
    const way = extend(lookup, [...best.slice(0, i), revision]);
    if (way.length > 1 && lackedBy(lookup, way).length <= lackedBy(lookup, best).length) best = way;
  }
  return best;
}
