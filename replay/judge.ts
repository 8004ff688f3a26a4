/** Places each miss at the first stage that failed. */
import type { AskResult, FindingView } from "../memory/index.ts";
import { clockOf, parseFinding } from "../store/index.ts";
import type { Wording } from "./exercise.ts";

export const STAGES = [
  "writer",
  "convergence",
  "routing",
  "addressing",
  "recovery",
  "isolation",
  "composition",
] as const;
export type Stage = (typeof STAGES)[number];

/** What was routed and read, without the times, which differ from run to run. */
export interface TrialTrace {
  routed: string[];
  reads: { mask: string[]; text: string }[];
  reason?: string;
}

export function traceOf({ trace }: AskResult): TrialTrace {
  const reads = trace.steps.map(({ mask, text }) => ({ mask, text }));
  return { routed: trace.routing.notes.map(({ id }) => id), reads, ...(trace.reason && { reason: trace.reason }) };
}

export function expectedOf({ value, time }: FindingView, { expect }: Wording): string {
  return expect === "value" ? String(value) : clockOf(Date.parse(time));
}

/** A time must be the first on its line, with its date, in either order. A value must be the first number on its line, the series' name and times aside. */
export function says(text: string | null | undefined, finding: FindingView, wording: Wording): boolean {
  const expected = expectedOf(finding, wording);
  return (text ?? "").split("\n").some((line) => {
    const times = /\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d(?:\.\d+)?)?)?/g;
    if (wording.expect === "time")
      return (
        [/\d{4}-\d\d-\d\d/, /\d\d:\d\d(?::\d\d(?:\.\d+)?)?/].map((part) => part.exec(line)?.[0]).join(" ") === expected
      );
    const whole = parseFinding(line);
    if (whole) return whole.value === finding.value;
    const number = /-?\d+(?:\.\d+)?(?:e[-+]?\d+)?/.exec(line.replace(finding.series, "").replace(times, ""));
    return number !== null && Number(number[0]) === finding.value;
  });
}

export function readOf({ reads }: TrialTrace, { id }: FindingView): string | undefined {
  return reads.find(({ mask }) => mask.length === 1 && mask[0] === id)?.text;
}

/** `alone` is what the same read gave at the lowest contamination. If that was right, a wrong one is other fragments' doing. */
export function missOf(
  answer: string | null,
  trace: TrialTrace,
  finding: FindingView,
  wording: Wording,
  alone?: string,
): Stage | undefined {
  if (!trace.routed.includes(finding.id)) return "routing";
  const read = readOf(trace, finding);
  if (read === undefined) return "addressing";
  if (!says(read, finding, wording)) return says(alone, finding, wording) ? "isolation" : "recovery";
  return says(answer, finding, wording) ? undefined : "composition";
}
