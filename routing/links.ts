/** The edges of the tag graph: what one note has in common with others, beyond the words of the question. */
import type { TagIndex } from "../store/index.ts";
import { rarity } from "./rarity.ts";
import { isPhrase, isSubject, subjectTag, useOf } from "./tags.ts";
import { WEIGHTS } from "./weights.ts";

/** A tag in more notes than this links everything to everything, so the walk skips it. */
const MAX_HOLDERS = 60;

/** Postings that are read for the links of one note, rarest tags first. */
const POSTINGS_BUDGET = 400;

export interface Link {
  kind: "subject" | "name" | "word";
  strength: number;
}

interface Mention {
  tag: number;
  named: boolean;
  frequency: number;
}

function* rarest<Item extends { frequency: number }>(items: Item[]): Generator<Item> {
  let budget = POSTINGS_BUDGET;
  for (const item of items.sort((a, b) => a.frequency - b.frequency)) {
    budget -= item.frequency;
    if (budget < 0 || item.frequency > MAX_HOLDERS) return;
    yield item;
  }
}

/** The strongest link from a note to each of its neighbours. `asked` holds the question's tags. */
export function linksFrom(index: TagIndex, from: number, asked: Set<number>): Map<number, Link> {
  const { notes } = index.totals();
  const { tags, counts } = index.sidecar(from);
  const frequencies = index.frequencies(tags);
  const mentions: Mention[] = tags
    .map((tag, i) => ({ tag, named: useOf(counts[i]!).named, frequency: frequencies[i]! }))
    .filter(({ tag, frequency }) => !isSubject(tag) && frequency > 1);
  const links = new Map<number, Link>();
  const offer = (note: number, kind: Link["kind"], strength: number): void => {
    if (note !== from && strength > (links.get(note)?.strength ?? 0)) links.set(note, { kind, strength });
  };

  for (const { tag, named, frequency } of rarest(mentions.filter((mention) => !asked.has(mention.tag)))) {
    const strength = rarity(frequency - 1, notes) ** WEIGHTS.linkPower;
    const [asName, asWord] = isPhrase(tag) ? [WEIGHTS.namePhraseLink, WEIGHTS.phraseLink] : [WEIGHTS.nameLink, WEIGHTS.wordLink];
    for (const { note, count } of index.postings(tag)) {
      if (named && useOf(count).named) offer(note, "name", asName * strength);
      else offer(note, "word", asWord * strength);
    }
  }

  const own = new Set(tags);
  const subjectFrequencies = index.frequencies(mentions.map(({ tag }) => subjectTag(tag)));
  const pieces = mentions
    .map((mention, i) => ({ mention, frequency: subjectFrequencies[i]! }))
    .filter(({ mention, frequency }) => frequency > 0 && !own.has(subjectTag(mention.tag)));
  const mentioned = new Map<number, { share: number; strength: number }>();
  for (const { mention } of rarest(pieces)) {
    const strength =
      (WEIGHTS.subjectLink * rarity(mention.frequency - 1, notes) + WEIGHTS.subjectLinkFlat) *
      (mention.named ? 1 : WEIGHTS.subjectLinkPlain) *
      (isPhrase(mention.tag) ? 1 : WEIGHTS.subjectLinkSingle) *
      (asked.has(mention.tag) ? WEIGHTS.subjectLinkAsked : 1);
    for (const { note, count } of index.postings(subjectTag(mention.tag))) {
      const before = mentioned.get(note) ?? { share: 0, strength: 0 };
      mentioned.set(note, { share: before.share + 1 / count, strength: Math.max(before.strength, strength) });
    }
  }
  for (const [note, { share, strength }] of mentioned) offer(note, "subject", strength * Math.min(1, share));
  return links;
}
