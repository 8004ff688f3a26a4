/**
 * A small model often starts its answer wrongly: with the question's own words, or with something that the note does not
 * say. So its likeliest openings are finished in turn, for as long as one could still beat the best so far. Tags tell
 * what the notes say, so this works without sources.
 */
import { UNKNOWN } from "../model/index.ts";
import type { Decoded, Opening } from "../model/index.ts";
import type { Tagger } from "../routing/index.ts";
import type { Card, Sidecar } from "../store/index.ts";
import { hasNumber, isYesOrNo, offersChoice, wantedBy } from "./wanted.ts";
import type { Wanted } from "./wanted.ts";
import { keysOf } from "./wording.ts";

/** The openings that one read may finish, and the least probability of any but the first. */
const TRIES = 3;
const MIN_OPENING = 0.05;

/** An answer is taken only if the notes that it was read from hold at least this share of its words. */
const MIN_SUPPORT = 0.6;

/** What each flaw takes off the log of an answer's probability. */
const DOUBT = { foreignWords: 3, noContent: 3, restatedQuestion: 1, noNumber: 2, link: 2 };

/** How much less likely, in log probability, a whole date may be than its bare year. */
const WHOLE_DATE = 2;

export interface Verdict extends Decoded {
  /** The log of its opening's probability, less its doubts. 0 is the best. */
  merit: number;
  /** Why it is no answer at all. */
  rejected?: string;
}

export function saysUnknown(text: string): boolean {
  return !text || text.replace(/\W+$/, "").toLowerCase() === UNKNOWN;
}

export class Judge {
  readonly #tagger: Tagger;
  readonly #question: Sidecar;
  readonly #wanted: Wanted;
  readonly #isChoice: boolean;
  readonly #cards: Pick<Card, "sidecar" | "routedByProxy">[];

  constructor(tagger: Tagger, question: string, cards: Pick<Card, "sidecar" | "routedByProxy">[]) {
    this.#tagger = tagger;
    this.#question = tagger.sidecar({ text: question });
    this.#wanted = wantedBy(question);
    this.#isChoice = offersChoice(question);
    this.#cards = cards;
  }

  async choose([likeliest, ...others]: [Opening, ...Opening[]]): Promise<Verdict> {
    let best = this.#weigh(await likeliest.finish());
    if (saysUnknown(best.text) || isYesOrNo(best.text)) return best;
    const worthTrying = others.filter(
      ({ probability, start }) => probability >= MIN_OPENING && !saysUnknown(start.trim()),
    );
    for (const opening of worthTrying.slice(0, TRIES - 1)) {
      const hope = Math.log(opening.probability) + (this.#isBareYear(best.text) ? WHOLE_DATE : 0);
      if (hope <= best.merit) break;
      const other = this.#weigh(await opening.finish());
      const completes = this.#isBareYear(best.text) && other.text.endsWith(best.text) && keysOf(other.text).length <= 4;
      if (completes && !other.rejected) best = { ...other, merit: best.merit };
      else if (other.merit > best.merit) best = other;
    }
    return best;
  }

  #weigh(decoded: Decoded): Verdict {
    const { text, probabilities } = decoded;
    const rejected = this.rejection(text);
    if (rejected) return { ...decoded, merit: -Infinity, rejected };
    // The first token decides which passage is quoted. The others mostly say how far the quote goes.
    const likelihood = Math.log(probabilities[0]!);
    if (isYesOrNo(text)) return { ...decoded, merit: likelihood };
    const [held, asked] = [this.#held(text), this.#asked(text)];
    const doubts = [
      DOUBT.foreignWords * (1 - held),
      asked === 1 && !this.#isChoice ? DOUBT.noContent : 0,
      asked < 1 && asked >= 0.5 && keysOf(text).length > 5 ? DOUBT.restatedQuestion : 0,
      (this.#wanted === "number" || this.#wanted === "date") && !hasNumber(text) ? DOUBT.noNumber : 0,
      // What two of the notes share is more likely the way from one to the other than the answer.
      this.#cards.filter(({ sidecar }) => this.#tagger.support(text, [sidecar]) === 1).length > 1 && !this.#isChoice
        ? DOUBT.link
        : 0,
    ];
    return { ...decoded, merit: doubts.reduce((merit, doubt) => merit - doubt, likelihood) };
  }

  /** Why the text is no answer at all. */
  rejection(text: string): string | undefined {
    if (saysUnknown(text)) return "the notes do not say";
    if (isYesOrNo(text)) return undefined;
    // An answer that only repeats the question's words can be a choice among them. Then the notes must hold every one.
    const echoes = this.#asked(text) === 1 && this.#tagger.wordTags(text).length > 0;
    if (echoes && !this.#isChoice) return "it only repeats the question";
    return this.#held(text) >= (echoes ? 1 : MIN_SUPPORT) ? undefined : "its words are not in the notes";
  }

  #asked(text: string): number {
    return this.#tagger.support(text, [this.#question]);
  }

  /** The tags of a note with `routeBy` say nothing of its words. */
  #held(text: string): number {
    if (this.#cards.some(({ routedByProxy }) => routedByProxy)) return 1;
    return this.#tagger.support(
      text,
      this.#cards.map(({ sidecar }) => sidecar),
    );
  }

  /** Asked when, the model tends to skip the day and the month. */
  #isBareYear(text: string): boolean {
    return this.#wanted === "date" && /^\d{3,4}$/.test(text);
  }
}
