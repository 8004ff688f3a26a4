import type { Keys, Sidecar } from "../store/index.ts";
import { stemOf } from "./stem.ts";
import { headingsOf, openingOf } from "./subjects.ts";
import { countOf, phraseTag, subjectTag, TAGGING_VERSION, wordTag } from "./tags.ts";
import type { Use } from "./tags.ts";
import { isCased, partsOf, scan } from "./words.ts";
import type { Word } from "./words.ts";

/** About 10 MB. A full cache is emptied: common words are back within a few notes. */
const CACHED_WORDS = 50_000;

interface WordTags {
  tag: number;
  parts: number[];
}

/** Turns text into the keyed tags of one store. */
export class Tagger {
  readonly #keys: Keys;
  readonly #cache = new Map<string, WordTags>();

  constructor(keys: Keys) {
    this.#keys = keys;
  }

  /** Tags for the words, their parts, the pairs that adjoin or form a name, the compounds, and the subject. */
  sidecar({ text, subject = "" }: { text: string; subject?: string }): Sidecar {
    const [heading, body] = [scan(subject), scan(text)];
    const caseless = !isCased(body.words);
    const uses = new Map<number, Use>();
    const add = (tag: number, named: boolean, partOnly = false): void => {
      const use = uses.get(tag) ?? { times: 0, named: false, partOnly: true };
      uses.set(tag, {
        times: use.times + 1,
        named: use.named || named || caseless,
        partOnly: use.partOnly && partOnly,
      });
    };
    for (const { words, compounds } of [heading, body]) {
      words.forEach((word, i) => {
        const { tag, parts } = this.word(word.text);
        add(tag, word.marked);
        for (const part of parts) add(part, false, true);
        const before = words[i - 1];
        if (!before) return;
        const named = before.marked && word.marked;
        if (word.after === "space" || named || words === heading.words) add(this.pair(before, word), named);
      });
      for (const compound of compounds) add(this.compound(compound), true);
    }

    const counts = new Map([...uses].map(([tag, use]) => [tag, countOf(use)]));
    for (const name of subject ? headingsOf(subject) : [openingOf(body.words)]) {
      const pieces = this.#pieces(name);
      for (const piece of pieces) counts.set(subjectTag(piece), pieces.size);
    }
    const length = heading.words.length + body.words.length;
    return { version: TAGGING_VERSION, length, tags: [...counts.keys()], counts: [...counts.values()] };
  }

  /** Share (0 to 1) of the content words of `text` that the sidecars hold between them; 1 if it has none. */
  support(text: string, sidecars: Sidecar[]): number {
    const held = new Set(sidecars.flatMap((sidecar) => sidecar.tags));
    const tags = this.wordTags(text);
    return tags.length === 0 ? 1 : tags.filter((tag) => held.has(tag)).length / tags.length;
  }

  /** The pairs of adjoining words that end in a name or a number, such as "locker 1031". */
  namingPairs(text: string): number[] {
    const { words } = scan(text);
    return words.flatMap((word, i) =>
      i > 0 && word.marked && word.after === "space" ? this.pair(words[i - 1]!, word) : [],
    );
  }

  /** Whether the one word directly follows the other in a note. */
  adjoin({ tags }: Sidecar, first: string, second: string): boolean {
    return tags.includes(this.pair({ text: first }, { text: second }));
  }

  /** The words that are written like names or numbers. */
  names(text: string): string[] {
    return scan(text).words.flatMap((word) => (word.marked ? word.text : []));
  }

  /** One for each different content word. */
  wordTags(text: string): number[] {
    return [...new Set(scan(text).words.map((word) => this.word(word.text).tag))];
  }

  word(text: string): WordTags {
    let tags = this.#cache.get(text);
    if (!tags) {
      const tagOf = (word: string): number => wordTag(this.#keys.tag(`word ${stemOf(word)}`));
      tags = { tag: tagOf(text), parts: partsOf(text).map(tagOf) };
      if (this.#cache.size === CACHED_WORDS) this.#cache.clear();
      this.#cache.set(text, tags);
    }
    return tags;
  }

  /** Keyed afresh: a plain mix of the two words' tags would show, to anyone with the index, which words adjoin. */
  pair(first: Pick<Word, "text">, second: Pick<Word, "text">): number {
    return phraseTag(this.#keys.tag(`pair ${this.word(first.text).tag} ${this.word(second.text).tag}`));
  }

  compound(text: string): number {
    return phraseTag(this.#keys.tag(`compound ${text}`));
  }

  /** A name is tagged pair by pair, so that a text mentions it whatever its capitals, and may mention part of it. */
  #pieces(name: Word[]): Set<number> {
    if (name.length === 1) return new Set([this.word(name[0]!.text).tag]);
    return new Set(name.slice(1).map((word, i) => this.pair(name[i]!, word)));
  }
}
