/** The edges of the tag graph: what one note has in common with others, beyond the words of the question. */
import type { TagIndex } from "../store/index.ts";
import { rarity } from "./rarity.ts";
import { isPhrase, isSubject, subjectTag, useOf } from "./tags.ts";

/** A tag in more notes than this links everything to everything, so the walk skips it. */
const MAX_HOLDERS = 60;

/** Postings that are read for the links of one note, rarest tags first. */
const POSTINGS_BUDGET = 400;

/** The strength of a link by a tag that just the two notes share. */
const SHARED = { word: 0.4, name: 0.7, longName: 0.8 };

/** A mention of a subject has a `floor` however common it is, and discounts for each reason to doubt it. */
const MENTION = { floor: 0.2, plain: 0.5, oneWord: 0.9, asked: 0.2 };

export interface Link {
  kind: "subject" | "name" | "word";
  strength: number;
}

interface Mention {
  tag: number;
  frequency: number;
  /** Among the other notes. */
  rarity: number;
  named: boolean;
  asked: boolean;
}

function* rarest(mentions: Mention[]): Generator<Mention> {
  let budget = POSTINGS_BUDGET;
  for (const mention of mentions.sort((a, b) => a.frequency - b.frequency)) {
    budget -= mention.frequency;
    if (budget < 0 || mention.frequency > MAX_HOLDERS) return;
    yield mention;
  }
}

/** The question's own tags link nothing: look-alikes share those. */
function* sharedTags(index: TagIndex, mentions: Mention[]): Generator<[number, Link]> {
  for (const mention of rarest(mentions.filter(({ asked }) => !asked))) {
    const strength = mention.rarity * mention.rarity;
    const byName: Link = { kind: "name", strength: strength * (isPhrase(mention.tag) ? SHARED.longName : SHARED.name) };
    const byWord: Link = { kind: "word", strength: strength * SHARED.word };
    for (const { note, count } of index.postings(mention.tag))
      yield [note, mention.named && useOf(count).named ? byName : byWord];
  }
}

function* mentionedSubjects(index: TagIndex, mentions: Mention[]): Generator<[number, Link]> {
  const frequencies = index.frequencies(mentions.map(({ tag }) => subjectTag(tag)));
  const pieces = mentions.map((mention, i) => ({ ...mention, frequency: frequencies[i]! }));
  const subjects = new Map<number, { share: number; strength: number }>();
  for (const piece of rarest(pieces.filter(({ frequency }) => frequency > 0))) {
    const trust =
      (piece.named ? 1 : MENTION.plain) *
      (isPhrase(piece.tag) ? 1 : MENTION.oneWord) *
      (piece.asked ? MENTION.asked : 1);
    const strength = trust * (piece.rarity + MENTION.floor);
    for (const { note, count } of index.postings(subjectTag(piece.tag))) {
      const before = subjects.get(note) ?? { share: 0, strength: 0 };
      subjects.set(note, { share: before.share + 1 / count, strength: Math.max(before.strength, strength) });
    }
  }
  for (const [note, { share, strength }] of subjects)
    yield [note, { kind: "subject", strength: strength * Math.min(1, share) }];
}

/** The strongest link from a note to each of its neighbours. `asked` holds the question's tags. */
export function linksFrom(index: TagIndex, from: number, asked: Set<number>): Map<number, Link> {
  const { notes } = index.totals();
  const { tags = [], counts = [] } = index.sidecar(from) ?? {};
  const mentions = index.frequencies(tags).flatMap((frequency, i): Mention[] => {
    const tag = tags[i]!;
    if (isSubject(tag) || frequency < 2) return [];
    return [
      { tag, frequency, rarity: rarity(frequency - 1, notes), named: useOf(counts[i]!).named, asked: asked.has(tag) },
    ];
  });
  // Passages of one document all mention its title, which is no reason to hop between them.
  const own = new Set(tags);
  const foreign = mentions.filter(({ tag }) => !own.has(subjectTag(tag)));

  const links = new Map<number, Link>();
  for (const [note, link] of [...sharedTags(index, mentions), ...mentionedSubjects(index, foreign)]) {
    if (note !== from && link.strength > (links.get(note)?.strength ?? 0)) links.set(note, link);
  }
  return links;
}
