/** Questions about anomalies. Tags say only which series had what kind; all else is recovered under each finding's mask. */
import { clockOf, parseFinding } from "../store/index.ts";
import type { Filter } from "../store/index.ts";
import type { Candidate } from "./evidence.ts";
import type { Routed } from "./route.ts";
import { keysOf } from "./readouts/index.ts";
import type { Reads } from "./reads.ts";

/** The most findings that are compared or listed for one question. Each costs one restatement, once. */
export const MAX_FINDINGS = 100;

/** Words for what every finding holds, for choosing among findings, and for asking at all. */
const VOCABULARY = new Set(
  keysOf(`peak value reading level line usual normal typical baseline time date start began begin end last long high low
    big large small deep reach hit go went get happen occur detect found find report show see seen record observe tell
    sensor series host metric log machine server device event incident finding many number list around wrong largest
    biggest highest greatest worst strongest deepest lowest smallest longest shortest first earliest latest recent`),
);

const KINDS = new Set(
  keysOf("spike surge jump drop dip shift rise increase fall decrease flat flatline stuck frozen broken"),
);

const MOMENT = /\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?|\b\d\d?:\d\d(?::\d\d)?(?: ?UTC)?/g;
const WHAT_HAPPENED = /\b(happen\w*|going on|occurr?\w*|went wrong)\b/i;

/** No tag holds a time, so times are left out of routing. In a span of time, "What happened?" asks for any finding. */
export function findingQuery(question: string, { since, until }: Filter): string {
  const timeless = question.replace(MOMENT, " ");
  return (since ?? until) !== undefined && WHAT_HAPPENED.test(question) ? `${timeless} anomaly` : timeless;
}

/** A series' name alone does not make it so when an ordinary note matches better: "Who maintains the kiln?". */
export function isAboutFindings({ terms, notes }: Routed): boolean {
  const byDescriptor = ({ card, matched }: Candidate): boolean =>
    matched.some((i) => !keysOf(terms[i]!.word).every((key) => keysOf(card.subject ?? "").includes(key)));
  const outdone = (finding: Candidate): boolean =>
    notes.some(({ card, matched }) => !card.finding && matched.length > finding.matched.length);
  return notes.some((note, place) => note.card.finding && (byDescriptor(note) || (place === 0 && !outdone(note))));
}

/** What is left for a question that is not about findings. */
export function withoutFindings({ terms, notes, chain }: Routed): Routed {
  const [others, hops] = [notes, chain].map((some) => some.filter(({ card }) => !card.finding)) as [
    Candidate[],
    Candidate[],
  ];
  return { terms, notes: others, chain: hops.length > 0 ? hops : others.slice(0, 1) };
}

/** The findings that the question asks about, oldest first. Empty when it is about another series or kind. */
export function findingsAsked(question: string, { terms, notes }: Routed, filter: Filter): Candidate[] {
  const asked = new Set(keysOf(question));
  const moments = (filter.since ?? filter.until) === undefined ? (question.match(MOMENT) ?? []) : [];
  const isNamed = ({ card }: Candidate): boolean => keysOf(card.subject ?? "").every((key) => asked.has(key));
  const fits = (note: Candidate): boolean =>
    terms.every(({ word, specific }, i) => {
      if (note.matched.includes(i) || keysOf(word).every((key) => VOCABULARY.has(key))) return true;
      return isNamed(note) && !specific && !KINDS.has(keysOf(word)[0]!);
    }) &&
    moments.every((moment) =>
      clockOf(note.at).includes(
        moment
          .replace("T", " ")
          .replace(/ ?(UTC|Z)$/, "")
          .replace(/^\d:/, "0$&"),
      ),
    );
  const fitting = notes.filter((note) => note.card.finding && fits(note));
  // "web1 cpu" is named more fully than "cpu" is.
  const covered = (note: Candidate): boolean =>
    fitting.some(
      (other) => other.matched.length > note.matched.length && note.matched.every((i) => other.matched.includes(i)),
    );
  return fitting.filter((note) => !covered(note)).sort((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1));
}

type Facts = NonNullable<ReturnType<typeof parseFinding>>;

/** Each superlative, and what it wants the most of. */
const MEASURES: [RegExp, (facts: Facts) => number][] = [
  [/\b(largest|biggest|greatest|worst|strongest|deepest)\b/i, ({ value, usual }) => Math.abs(value - usual)],
  [/\bsmallest\b/i, ({ value, usual }) => -Math.abs(value - usual)],
  [/\bhighest\b/i, ({ value }) => value],
  [/\blowest\b/i, ({ value }) => -value],
  [/\blongest\b/i, ({ duration }) => duration],
  [/\bshortest\b/i, ({ duration }) => -duration],
];

const WHICH_SERIES = /\b(which|what) (sensor|series|host|metric|log|machine|server|device)s?\b/i;

/** Code, not the model, compares. Undefined if some finding's figures could not be recovered. */
async function narrow(
  reads: () => Promise<Reads>,
  question: string,
  findings: Candidate[],
): Promise<Candidate[] | undefined> {
  if (/\b(first|earliest)\b/i.test(question)) return findings.slice(0, 1);
  if (/\b(the last|latest|most recent)\b/i.test(question)) return findings.slice(-1);
  const measure = MEASURES.find(([words]) => words.test(question))?.[1];
  if (!measure || findings.length === 1) return findings;
  const scores: number[] = [];
  for (const finding of findings) {
    const facts = parseFinding(await (await reads()).restate(finding));
    if (!facts) return undefined;
    scores.push(measure(facts));
  }
  return [findings[scores.indexOf(Math.max(...scores))]!];
}

export type FindingsAnswer = { answer: string; sources: Candidate[] } | { reason: string };

/** Several findings are read one by one, the newest `k` of them, and the answer says how many it left out. */
export async function answerFromFindings(
  reads: () => Promise<Reads>,
  question: string,
  asked: Candidate[],
  k: number,
): Promise<FindingsAnswer> {
  if (asked.length > MAX_FINDINGS)
    return { reason: `More than ${MAX_FINDINGS} findings fit. Name a series, or use --since and --until.` };
  const findings = await narrow(reads, question, asked);
  if (!findings)
    return { reason: "The model could not recover the figures of every finding, so they cannot be compared." };
  if (WHICH_SERIES.test(question))
    return { answer: [...new Set(findings.map(({ card }) => card.subject))].join(", "), sources: findings };
  if (/\bhow many\b/i.test(question)) return { answer: String(findings.length), sources: findings };

  // These ask for no one figure, so they get the whole finding.
  const whole =
    /^\W*(what (happened|was going on|went wrong|occurred)|(were|was|are|is|did) |tell|describe|list|show)/i.test(
      question,
    );
  const answers: { text: string; finding: Candidate }[] = [];
  for (const finding of findings.slice(-k)) {
    const step = whole
      ? { text: await (await reads()).restate(finding), rejected: undefined }
      : (await (await reads()).answer([finding])).step;
    const label = findings.length > 1 && !whole ? `${finding.card.subject}: ` : "";
    if (!step.rejected) answers.push({ text: label + step.text, finding });
  }
  if (answers.length === 0) return { reason: "The findings were read, and do not say." };
  const earlier = findings.length > k ? [`(and ${findings.length - k} earlier; raise -k to read them)`] : [];
  return {
    answer: [...answers.map(({ text }) => text), ...earlier].join("\n"),
    sources: answers.map(({ finding }) => finding),
  };
}
