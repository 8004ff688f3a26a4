import type { Wording } from "../wording.ts";

const RELATIONS: [words: string, holds: (order: number) => boolean][] = [
  ["at least", (order) => order >= 0],
  ["at most", (order) => order <= 0],
  ["(?:more|higher|larger|greater|bigger) than|over|above|exceeds?", (order) => order > 0],
  ["(?:fewer|less|lower|smaller) than|under|below", (order) => order < 0],
  ["exactly|equal to|equals?", (order) => order === 0],
];

/** A number that is the day of a date, or that counts days or times, is none to compare with. */
const NUMBER = String.raw`(-?\d+(?:,\d{3})*(?:\.\d+)?)\b(?![-:/]|\s*(?:of )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|day|hour|time))`;

export interface Threshold {
  limit: string;
  /** `order` is the sign of the count or value less the limit. */
  holds: (order: number) => boolean;
}

/** Takes a phrase such as "more than 600" or "at least 4". */
export function takeThreshold(wording: Wording): Threshold | undefined {
  for (const [words, holds] of RELATIONS) {
    const match = new RegExp(`\\b(?:${words}) ${NUMBER}`, "i").exec(wording.text);
    if (match && wording.takeSpan(match.index, match.index + match[0].length))
      return { limit: match[1]!.replaceAll(",", ""), holds };
  }
  return undefined;
}

export function relationOf(order: number): string {
  return order > 0 ? "more than" : order < 0 ? "less than" : "exactly";
}
