/** Which findings a question asks about. Tags and labels tell only series, kind and the time of the peak. */
import { ANY_KIND, DESCRIPTORS } from "../../store/index.ts";
import type { Filter } from "../../store/index.ts";
import type { Candidate } from "../evidence.ts";
import type { Routed } from "../route.ts";
import { keysOf, Wording } from "../wording.ts";

/** Words for what every finding holds, for choosing among findings, and for asking at all. */
const VOCABULARY = new Set(
  keysOf(`${ANY_KIND} peak value reading level line usual normal typical baseline time date start began begin end last long
    duration minute hour high low big large small deep far reach hit go went get happen occur detect found find report show
    see seen record observe tell list summarize summarise describe sensor series host metric log machine server device event
    incident problem issue wrong anything something many number around during all most severe maximum minimum largest
    biggest highest greatest worst strongest deepest lowest smallest longest shortest first earliest latest recent`),
);

const MOMENT =
  /\b(?:(\d{4}-\d\d-\d\d)(?:[T ](?=\d\d:))?)?(?:(?<!\d)(\d\d?):(\d\d)(?::\d\d)?(?: ?UTC|Z)?|(?<=\d{4}-\d\d-\d\d))/g;
const SPAN_OF_TIME =
  /\b(before|after|between|since|until|today|yesterday|tonight|ago|(last|past|this) (\d+ )?(minute|hour|night|day|week|month|year)s?|morning|afternoon|evening|(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|(in|\d) may|june|july|august|september|october|november|december)\b/i;
const WHAT_HAPPENED = /\b(happen\w*|going on|occurr?\w*|went wrong)\b/i;

/** A time of day in a question names the findings whose peak is this close. */
const NEAR_MINUTES = 10;

const isWindowed = ({ since, until }: Filter): boolean => (since ?? until) !== undefined;

/** No tag holds a time, so times are left out of routing. In a span of time, "What happened?" asks for any finding. */
export function findingQuery(question: string, filter: Filter): string {
  const timeless = question.replace(MOMENT, " ");
  return isWindowed(filter) && WHAT_HAPPENED.test(question) ? `${timeless} anomaly` : timeless;
}

/**
 * A descriptor makes it sure. A series' name alone makes it likely, unless an ordinary note matches better: "Who maintains
 * the kiln?".
 */
export function isAboutFindings({ terms, notes }: Routed): "surely" | "perhaps" | false {
  const byDescriptor = ({ card, matched }: Candidate): boolean =>
    matched.some((i) => !keysOf(terms[i]!.word).every((key) => keysOf(card.subject ?? "").includes(key)));
  const outdone = (finding: Candidate): boolean =>
    notes.some(({ card, matched }) => !card.finding && matched.length > finding.matched.length);
  const findings = notes.filter(({ card }) => card.finding);
  return findings.some(byDescriptor) ? "surely" : !findings.every(outdone) && "perhaps";
}

/** What is left for a question that is not about findings. */
export function withoutFindings({ terms, notes, chain }: Routed): Routed {
  const [others, hops] = [notes, chain].map((some) => some.filter(({ card }) => !card.finding)) as [
    Candidate[],
    Candidate[],
  ];
  return { terms, notes: others, chain: hops.length > 0 ? hops : others.slice(0, 1) };
}

function isNear(at: number, [, date, hour, minute]: RegExpExecArray): boolean {
  const day = date ?? new Date(at).toISOString().slice(0, 10);
  if (hour === undefined) return new Date(at).toISOString().startsWith(day);
  return Math.abs(at - Date.parse(`${day}T${hour.padStart(2, "0")}:${minute}Z`)) <= NEAR_MINUTES * 60_000;
}

/** Those named in full; else those that hold all the words given ("web-1" for "web-1 cpu"), or with "or", the most of them. */
function seriesAsked(all: string[], wording: Wording, words: string[]): { series: string[]; inFull: boolean } {
  const named = all
    .toSorted((a, b) => keysOf(b).length - keysOf(a).length)
    .filter((name) => wording.take(name, "adjoining") !== undefined);
  if (named.length > 0) return { series: named, inFull: true };
  const known = new Set(all.flatMap(keysOf));
  const given = [...new Set(words.flatMap(keysOf))].filter(
    (key) => known.has(key) && !VOCABULARY.has(key) && !KIND_WORDS.has(key),
  );
  for (const word of words) if (keysOf(word).every((key) => given.includes(key))) wording.take(word);
  const held = (name: string): number => given.filter((key) => keysOf(name).includes(key)).length;
  const needed = /\b(or|and)\b/i.test(wording.text) ? Math.max(...all.map(held)) : given.length;
  return { series: all.filter((name) => held(name) === needed), inFull: false };
}

const KIND_WORDS = new Set(Object.values(DESCRIPTORS).flatMap(keysOf));

/** `rest` is the question without the names of series, whose words ("first floor") mean nothing for choosing. */
export type Selected = { findings: Candidate[]; rest: string } | { reason: string };

/** The findings come oldest first. */
export function selectFindings(question: string, { terms, notes }: Routed, filter: Filter): Selected {
  const all = notes.filter(({ card }) => card.finding);
  const wording = new Wording(question.replace(MOMENT, (moment) => " ".repeat(moment.length)));
  const { series, inFull } = seriesAsked(
    [...new Set(all.map(({ card }) => card.subject!))],
    wording,
    terms.map(({ word }) => word),
  );
  const { rest } = wording;
  const asked = new Set(keysOf(rest));
  if (!isWindowed(filter) && SPAN_OF_TIME.test(rest))
    return { reason: "Give a span of time with --since and --until." };

  // Beside a series' whole name, an unknown word is just wording. Without one, it may name a series that has no findings.
  const isKnown = (key: string): boolean => !asked.has(key) || VOCABULARY.has(key) || KIND_WORDS.has(key);
  const foreign = terms.filter(
    ({ word, specific }) =>
      !keysOf(word).every(isKnown) && (specific || !inFull) && !(isWindowed(filter) && SPAN_OF_TIME.test(word)),
  );
  if (foreign.length > 0)
    return { reason: `No finding mentions ${foreign.map(({ word }) => `"${word}"`).join(", ")}.` };

  const kinds = Object.entries(DESCRIPTORS).flatMap(([kind, words]) =>
    keysOf(words).some((key) => asked.has(key)) ? [kind] : [],
  );
  const moments = isWindowed(filter) ? [] : [...question.matchAll(MOMENT)];
  const findings = all.filter(
    ({ card, at }) =>
      series.includes(card.subject!) &&
      (kinds.length === 0 || kinds.includes(card.finding!)) &&
      moments.every((moment) => isNear(at, moment)),
  );
  if (findings.length === 0)
    return {
      reason: `No finding is of that series and kind${moments.length > 0 ? ", with its peak near that time in UTC" : ""}.`,
    };
  return { findings: findings.sort((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1)), rest };
}
