/** Finds the notes that match a question, and scores them, reading a bounded part of the index where it can. */
import type { NoteId, Posting, TagIndex } from "../store/index.ts";
import { UNCOMPARED } from "./meaning.ts";
import type { Closeness, Meaning } from "./meaning.ts";
import type { Clue, Question } from "./question.ts";
import { isSubject, useOf } from "./tags.ts";

/** BM25's k1 and b. */
const SATURATION = 0.6;
const LENGTH_SHARE = 0.6;

/** Postings that are read in full for one question, rarest tags first. Other tags are looked up note by note. */
const POSTINGS_BUDGET = 1500;

/** The notes that get an exact score, unless more are asked for. */
const POOL = 40;

/** The same, of the notes that are closest in meaning. */
const NEAREST = 10;

/** A pass over a common tag looks up this many others in each note, and a question gets this many passes. */
const PASS_WIDTH = 8;
const PASSES = 3;

export interface Identity {
  id: NoteId;
  at: number;
}

export interface Match extends Identity, Closeness {
  note: number;
  /** What the note earns for each clue, followed by what its subject earns for each term. */
  earnings: Float64Array;
  /** The sum of those, and the same with the worth of its closeness. */
  lexical: number;
  direct: number;
}

/** Ties go to the newer note, then to the id. Rows differ between replicas, so they never decide. */
export function byAge(a: Identity, b: Identity): number {
  return b.at - a.at || Number(a.id > b.id) - Number(a.id < b.id);
}

function byDirect(a: Match, b: Match): number {
  return b.direct - a.direct || byAge(a, b);
}

export class Matcher {
  /** The best matches, best first. */
  readonly pool: Match[];
  readonly #index: TagIndex;
  readonly #question: Question;
  readonly #meaning: Meaning | undefined;
  readonly #averageLength: number;
  /** By tag and note: all postings of the rare clues, and those looked up so far of the common ones. */
  readonly #postings = new Map<number, Map<number, Posting>>();
  /** Rarest first. */
  readonly #common: Clue[] = [];
  readonly #matches = new Map<number, Match>();

  constructor(index: TagIndex, question: Question, wanted: number, meaning?: Meaning) {
    this.#meaning = meaning;
    this.#index = index;
    this.#question = question;
    const { notes, length } = index.totals();
    this.#averageLength = length / notes;
    const size = Math.max(POOL, wanted);
    this.match(this.best(this.#readRare(), size));
    this.#searchCommon(size);
    const close = Math.max(NEAREST, wanted);
    if (meaning) this.match(this.best(meaning.nearest(close, this.#matches.size > 0), close));
    this.pool = [...this.#matches.values()].sort(byDirect);
  }

  /** The `limit` notes with the highest scores. */
  best(scores: Map<number, number>, limit: number): number[] {
    if (scores.size <= limit) return [...scores.keys()];
    const cut = Float64Array.from(scores.values()).sort()[scores.size - limit]!;
    const above: number[] = [];
    const tied: (Identity & { note: number })[] = [];
    for (const [note, score] of scores) {
      if (score > cut) above.push(note);
      else if (score === cut) tied.push({ note, ...this.#index.identify(note) });
    }
    return [...above, ...tied.sort(byAge).map(({ note }) => note)].slice(0, limit);
  }

  /** Exact scores, for notes that the filter admits. */
  match(notes: number[]): Match[] {
    const fresh = notes.filter((note) => !this.#matches.has(note));
    for (const { tag } of fresh.length > 0 ? this.#common : []) {
      for (const posting of this.#index.postingsAmong(tag, fresh)) this.#postings.get(tag)!.set(posting.note, posting);
    }
    for (const note of fresh) this.#matches.set(note, this.#score(note));
    return notes.map((note) => this.#matches.get(note)!);
  }

  /** Adds to each note's score the weight of the rare clues that it holds and `covered` lacks. */
  promises(scores: Map<number, number>, covered: Float64Array): Map<number, number> {
    this.#question.clues.forEach((clue, i) => {
      const holders = this.#postings.get(clue.tag);
      if (!holders || covered[i]! > 0 || this.#common.includes(clue)) return;
      for (const [note, score] of scores) if (holders.has(note)) scores.set(note, score + clue.weight);
    });
    return scores;
  }

  /** Returns a rough score for each note with a rare clue. */
  #readRare(): Map<number, number> {
    const { clues, subjects } = this.#question;
    const scores = new Map<number, number>();
    let budget = POSTINGS_BUDGET;
    for (const clue of [...clues, ...subjects].sort((a, b) => a.frequency - b.frequency)) {
      if (clue.frequency === 0) continue;
      const postings = new Map<number, Posting>();
      this.#postings.set(clue.tag, postings);
      budget -= clue.frequency;
      if (budget < 0) this.#common.push(clue);
      for (const posting of budget < 0 ? [] : this.#index.postings(clue.tag)) {
        postings.set(posting.note, posting);
        const share = isSubject(clue.tag) ? 1 / posting.count : this.#saturate(posting);
        scores.set(posting.note, (scores.get(posting.note) ?? 0) + clue.weight * share);
      }
    }
    return scores;
  }

  /** Passes over common clues, but only while a note with nothing rarer could still beat the best so far. */
  #searchCommon(size: number): void {
    const left = this.#common.filter((clue) => !isSubject(clue.tag));
    for (let pass = 0; left.length > 0 && (pass < PASSES || this.#matches.size === 0); pass++) {
      const reach = left.reduce((sum, clue) => sum + clue.weight, 0);
      if ([...this.#matches.values()].some((match) => match.lexical >= reach)) return;
      const { tag } = left.shift()!;
      this.match(this.#index.bestHolders(tag, left.slice(0, PASS_WIDTH), size));
    }
  }

  /** BM25's term: 1 for one occurrence in a note of average length. */
  #saturate({ count, length }: Posting): number {
    const { times } = useOf(count);
    const bulk = 1 - LENGTH_SHARE + (LENGTH_SHARE * length) / this.#averageLength;
    return (times * (SATURATION + 1)) / (times + SATURATION * bulk);
  }

  #score(note: number): Match {
    const { terms, clues, subjects } = this.#question;
    const earnings = new Float64Array(clues.length + terms.length);
    clues.forEach(({ tag, weight }, i) => {
      const posting = this.#postings.get(tag)?.get(note);
      if (posting) earnings[i] = weight * this.#saturate(posting);
    });
    const sizes = subjects.map(({ tag }) => this.#postings.get(tag)!.get(note)?.count);
    sizes.forEach((size, i) => {
      if (size === undefined) return;
      // Half of a name is much less than half a match.
      const named = Math.min(1, sizes.filter((other) => other === size).length / size);
      for (const { term, weight } of subjects[i]!.shares) {
        earnings[clues.length + term] = Math.max(earnings[clues.length + term]!, weight * named * named);
      }
    });
    const close = this.#meaning?.of(note, earnings) ?? UNCOMPARED;
    const lexical = earnings.reduce((a, b) => a + b, 0);
    const direct = lexical + close.closeness * (this.#meaning?.worth ?? 0);
    return { note, ...this.#index.identify(note), ...close, earnings, lexical, direct };
  }
}
