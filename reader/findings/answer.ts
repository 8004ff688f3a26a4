/** Answers from findings. Their figures are recovered under each one's mask, and code, not the model, compares them. */
import { LIMITS } from "../../limits.ts";
import { parseFinding } from "../../store/index.ts";
import type { Candidate } from "../evidence.ts";
import type { Reads } from "../reads.ts";

type Facts = NonNullable<ReturnType<typeof parseFinding>>;
type Outcome = { answer: string; sources: Candidate[] } | { reason: string };

/** Each superlative, and what it wants the most of. `size` is the distance from the usual level. */
const MEASURES: [RegExp, (facts: Facts, size: number) => number][] = [
  [/\b(largest|biggest|greatest|worst|strongest|deepest|most severe)\b/i, (_, size) => size],
  [/\bsmallest\b/i, (_, size) => -size],
  [/\b(highest|maximum)\b/i, ({ value }) => value],
  [/\b(lowest|minimum)\b/i, ({ value }) => -value],
  [/\blongest\b/i, ({ duration }) => duration],
  [/\bshortest\b/i, ({ duration }) => -duration],
];

const SERIES = "(?:sensor|series|host|metric|log|machine|server|device)s?";
const WHICH_SERIES = new RegExp(`\\b(?:which|what) ${SERIES}\\b(?! value)`, "i");
const COUNTS_SERIES = new RegExp(`\\bhow many ${SERIES}\\b`, "i");
const COUNTS_FINDINGS =
  /\bhow many\s+(?:\w+ )?(anomal|outlier|spike|drop|dip|surge|jump|shift|finding|event|incident|time|flat)/i;
/** These ask for no one figure that a finding states, so they get the whole finding. */
const WANTS_WHOLE =
  /^\W*(what (happened|was going on|went wrong|occurred)|(were|was|are|is|did|any) |tell|describe|summari|list|show)|\b(how (many|long)|duration|and when)\b/i;

const seriesOf = (findings: Candidate[]): string[] => [...new Set(findings.map(({ card }) => card.subject!))];

async function narrow(
  reads: () => Promise<Reads>,
  question: string,
  findings: Candidate[],
): Promise<Candidate[] | string> {
  const measure = MEASURES.find(([words]) => words.test(question))?.[1];
  if (!measure || findings.length === 1) {
    if (/\b(first|earliest)\b/i.test(question)) return findings.slice(0, 1);
    return /\b(latest|most recent|last(?!\W*$| (\d+ )?(minute|hour|night|day|week|month|year)))\b/i.test(question)
      ? findings.slice(-1)
      : findings;
  }
  if (findings.length > LIMITS.comparedFindings) {
    return `${findings.length} findings fit, and at most ${LIMITS.comparedFindings} are compared. Narrow them with --since and --until.`;
  }
  // Different series have different units, so there a size is a share of the usual level.
  const relative = seriesOf(findings).length > 1;
  const scores: number[] = [];
  for (const finding of findings) {
    const facts = parseFinding((await (await reads()).restate(finding)).text);
    if (!facts) return "The model could not recover the figures of every finding, so they cannot be compared.";
    scores.push(
      measure(facts, Math.abs(facts.value - facts.usual) / (relative ? Math.abs(facts.usual) || Number.EPSILON : 1)),
    );
  }
  return [findings[scores.indexOf(Math.max(...scores))]!];
}

function busiest(findings: Candidate[]): Candidate[] {
  const counts = new Map<string | undefined, number>();
  for (const { card } of findings) counts.set(card.subject, (counts.get(card.subject) ?? 0) + 1);
  const most = Math.max(...counts.values());
  return findings.filter(({ card }) => counts.get(card.subject) === most);
}

/** Several findings are read one by one, the newest `k` of them, and the answer says how many it left out. */
export async function answerFromFindings(
  reads: () => Promise<Reads>,
  question: string,
  asked: Candidate[],
  k: number,
): Promise<Outcome> {
  const findings = await narrow(reads, question, asked);
  if (typeof findings === "string") return { reason: findings };
  const whole = WANTS_WHOLE.test(question);
  if (WHICH_SERIES.test(question) && !whole) {
    const sources = /\bthe most (?!severe|recent)/i.test(question) ? busiest(findings) : findings;
    return { answer: seriesOf(sources).join(", "), sources };
  }
  if (COUNTS_SERIES.test(question))
    return { answer: `${seriesOf(findings).length} (${seriesOf(findings).join(", ")})`, sources: findings };
  if (COUNTS_FINDINGS.test(question)) return { answer: String(findings.length), sources: findings };

  const answers: { text: string; finding: Candidate }[] = [];
  for (const finding of findings.slice(-k)) {
    const step = whole ? await (await reads()).restate(finding) : (await (await reads()).plain([finding])).step;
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
