/** A comparison: each thing's note is asked about that thing alone, under its own mask, and code compares the answers. */
import type { LiveNote } from "../../../store/index.ts";
import { isFact } from "../../evidence.ts";
import type { Reply } from "../../reads.ts";
import { hasNumber, isYesOrNo } from "../../wanted.ts";
import { readNote } from "../lookup.ts";
import type { Lookup } from "../lookup.ts";
import { pairsIn } from "./pair.ts";
import type { Comparison, Pair } from "./pair.ts";

type Finder = Pick<Lookup, "route" | "tagger" | "newestWith">;

/** The share of a thing's words that its note must hold. The rest may be a gloss: "(the film)". */
const MIN_NAMED = 0.6;

/** A comparative, the adjective to ask with, and the words with which a note may give that measure. */
const MEASURES: [comparative: RegExp, plain: string, words: string][] = [
  [/^(larg|bigg|great|small)/, "big", "big large size area"],
  [/^(heavi|light)/, "heavy", "heavy weighs weight"],
  [/^(high|low)/, "high", "high height"],
  [/^(long|short)/, "long", "long length tall takes"],
  [/^(wid|narrow)/, "wide", "wide width"],
  [/^tall/, "tall", "tall high height"],
  [/^deep/, "deep", "deep depth"],
  [/^cheap/, "expensive", "costs price"],
  [/^old/, "old", "old"],
];

/** The words with which a note may say how old a thing is. */
const ORIGINS = "born built made created founded established opened released launched old";

const measureOf = (comparative: string): (typeof MEASURES)[number] | undefined =>
  MEASURES.find(([form]) => form.test(comparative));

/** Words that the question lacks, and the right note may have: "weighs" for "heavier". */
function hintsFor(comparison: Comparison): string {
  if (comparison.kind === "time") return comparison.event ? "" : ORIGINS;
  return (comparison.kind === "amount" && !comparison.noun && measureOf(comparison.comparative)?.[2]) || "";
}

/** What is asked about each thing. */
function questionOn(thing: string, comparison: Comparison): string {
  switch (comparison.kind) {
    case "time": {
      const { event = "born or made" } = comparison;
      return /^(died?|c[ao]me out|beg[aiu]n|ran|left)$/i.test(event)
        ? `${thing} ${event} when?`
        : `When was ${thing} ${event}?`;
    }
    case "amount": {
      const { comparative, noun } = comparison;
      const plain = measureOf(comparative)?.[1];
      if (plain) return noun ? `What is the ${noun} of ${thing}?` : `How ${plain} is ${thing}?`;
      return `How ${noun?.endsWith("s") ? "many" : "much"} ${noun ?? ""} does ${thing} have?`;
    }
    case "same":
      return `Which ${comparison.attribute} is ${thing} in or from?`;
    case "both": {
      const singular = { are: "Is", were: "Was", do: "Does", have: "Has" }[comparison.verb.toLowerCase()];
      return `${singular ?? comparison.verb} ${thing} ${comparison.predicate}?`;
    }
  }
}

/** The note about a thing. Of several short ones, it is the one that has most of what is asked, and then the newest. */
function noteOn(
  { route, tagger, newestWith }: Finder,
  thing: string,
  asked: string,
  but?: LiveNote,
): LiveNote | undefined {
  const holds = (text: string, note: LiveNote): number => tagger.support(text, [note.card.sidecar]);
  // "The north Wick bridge" has most words of "the north Orr bridge".
  const names = tagger.names(thing.replace(/\(.*\)/, "")).join(", ");
  const isAbout = (note: LiveNote): boolean =>
    holds(thing, note) >= MIN_NAMED && (!isFact(note) || holds(names, note) === 1);
  const best = route(thing).find((note) => note.id !== but?.id && isAbout(note));
  if (!best || !isFact(best)) return best;
  const facts = newestWith(thing).filter(
    (note) => isFact(note) && note.id !== but?.id && note.card.subject === best.card.subject,
  );
  return [...facts, best].toSorted((a, b) => holds(asked, b) - holds(asked, a))[0];
}

export interface Compared {
  pair: Pair;
  notes: [LiveNote, LiveNote];
}

/** Where short notes give ages and no dates, the older thing has the greater amount. */
function byAges(pair: Pair, notes: LiveNote[], { tagger }: Finder): Pair {
  const { comparison, role } = pair;
  const hasAge = (note: LiveNote): boolean => isFact(note) && tagger.adjoin(note.card.sidecar, "years", "old");
  if (comparison.kind !== "time" || comparison.event || role || !notes.every(hasAge)) return pair;
  return {
    ...pair,
    comparison: { kind: "amount", sign: comparison.sign === 1 ? -1 : 1, comparative: "older", noun: undefined },
  };
}

/** The first reading of the question as a comparison whose things have a note each. */
export function comparedIn(question: string, finder: Finder): Compared | undefined {
  const readings = pairsIn(question).flatMap((pair): (Compared & { named: number })[] => {
    const rest = question.replace(pair.things[0], "").replace(pair.things[1], "");
    const [one, other] = pair.things.map((thing) =>
      noteOn(finder, thing, pair.role ?? `${rest} ${hintsFor(pair.comparison)}`),
    );
    if (!one || !other || one.id === other.id) return [];
    const named = [one, other].map((note, i) => finder.tagger.support(pair.things[i]!, [note.card.sidecar]));
    return [{ pair: byAges(pair, [one, other], finder), notes: [one, other], named: named[0]! + named[1]! }];
  });
  return readings.toSorted((a, b) => b.named - a.named)[0];
}

/** The confidence at which the model may put a note's word in its own: "Belarus" for "Belarusian". */
const MIN_PARAPHRASE = 0.75;

/** Two things are alike only in like words, so for that each answer is the model's likeliest, and not a quote. */
async function readOn(lookup: Lookup, note: LiveNote, thing: string, comparison: Comparison): Promise<Reply> {
  const question = questionOn(thing, comparison);
  if (comparison.kind !== "same" || lookup.restating) return readNote(lookup, note, question);
  const reply = await lookup.reads.plain([note], { question });
  const { step } = reply;
  if (step.confidence! < MIN_PARAPHRASE) step.rejected ??= lookup.reads.judge([note], question).rejection(step.text);
  return reply;
}

/** With a role, the thing's note names who has it, and the note on that one is asked. */
async function readSide(lookup: Lookup, { comparison, role }: Pair, thing: string, note: LiveNote): Promise<Reply> {
  if (!role) return readOn(lookup, note, thing, comparison);
  const bridge = await readNote(lookup, note, `Who is the ${role.replace(/s$/, "")} of ${thing}?`);
  if (bridge.step.rejected) return bridge;
  const name = bridge.step.text.split(/,| and /)[0]!;
  const next = noteOn(lookup, name, questionOn(name, comparison), note) ?? note;
  return { ...(await readOn(lookup, next, name, comparison)), notes: [note, next] };
}

const yesOrNo = (yes: boolean): string => (yes ? "yes" : "no");

/** In "Pump 7 holds 300 litres", the amount is not 7. */
function withoutName(said: string, thing: string): string {
  const name = thing.replace(/^the /i, "").toLowerCase();
  const at = /\d/.test(name) ? `${said} `.toLowerCase().indexOf(`${name} `) : -1;
  return at < 0 ? said : said.slice(0, at) + said.slice(at + name.length);
}

/** Undefined where code cannot compare the two. */
async function outcomeOf(
  { comparison, things, wantsYesOrNo }: Pair,
  [a, b]: [string, string],
  question: string,
): Promise<string | undefined> {
  if (comparison.kind === "both")
    return isYesOrNo(a) && isYesOrNo(b) ? yesOrNo(/^y/i.test(a) && /^y/i.test(b)) : undefined;
  const { areAlike, compareAmounts, compareTimes } = await import("./measures.ts");
  if (comparison.kind === "same") return yesOrNo(areAlike(a, b, question) === (comparison.sign === 1));
  const compare = comparison.kind === "time" ? compareTimes : compareAmounts;
  const order = compare(withoutName(a, things[0]), withoutName(b, things[1]));
  if (wantsYesOrNo) return order === undefined ? undefined : yesOrNo(order === comparison.sign);
  return order ? things[order === comparison.sign ? 0 : 1] : undefined;
}

/**
 * Where the two answers cannot be compared, both are given, rather than a guess. Undefined if an amount was wanted
 * and a note gives none: "more popular" may be said in words.
 */
export async function readComparison(lookup: Lookup, { pair, notes }: Compared): Promise<Reply | undefined> {
  const sides: Reply[] = [];
  for (const [i, note] of notes.entries()) {
    sides.push(await readSide(lookup, pair, pair.things[i]!, note));
    if (sides[i]!.step.rejected) return sides[i]!;
    if (pair.comparison.kind === "amount" && !hasNumber(sides[i]!.step.text)) return undefined;
  }
  const said = sides.map(({ step }) => step.text) as [string, string];
  const both = pair.things.map((thing, i) => `${thing}: ${said[i]}`).join("; ");
  return lookup.reads.combine(sides, (await outcomeOf(pair, said, lookup.question)) ?? both);
}
