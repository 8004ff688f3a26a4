/** What callers pass in, checked once at the edge. */
import { z } from "zod";
import { MasreadError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Filter } from "../store/index.ts";
import { canonicalLabel, parseTime } from "../writers/index.ts";

/** A `Date`, milliseconds since 1970, or text such as "2025-03-01", "2025-03-01 14:05" or "2 hours ago". */
export type Time = Date | number | string;

export interface FilterOptions {
  /** Only notes with exactly this scope. */
  scope?: string;
  writer?: string;
  since?: Time;
  /** A day or a minute counts to its end. */
  until?: Time;
}

export const Time = z.union([z.date(), z.number().min(-8.64e15).max(8.64e15), z.string()]);

/** An empty filter would match every note, which is not what a script with an unset variable means. */
const Label = z.string().refine((label) => canonicalLabel(label) !== undefined, "must not be empty");
const FilterOptions = z.object({ scope: Label, writer: Label, since: Time, until: Time }).partial();

export const Count = z.int().min(1).max(LIMITS.routedNotes);

export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  throw new MasreadError("INVALID_INPUT", `Bad ${what}${path.length > 0 ? ` (${path.join(".")})` : ""}: ${message}`);
}

/** A misspelt `scope` would let a write or a read reach every scope, so options that a call does not know are refused. */
export function refuseUnknown(options: object, known: string): void {
  const unknown = Object.entries(options).find(
    ([name, value]) => value !== undefined && !known.split(" ").includes(name),
  );
  if (unknown)
    throw new MasreadError(
      "INVALID_INPUT",
      `"${unknown[0]}" is no option here. There are: ${known.replaceAll(" ", ", ")}.`,
    );
}

export const FILTER_OPTIONS = "scope writer since until signal onProgress";

export function toMilliseconds(time: Time | undefined, end = false): number | undefined {
  return typeof time === "string" ? parseTime(time, { end }) : time?.valueOf();
}

export function toFilter(options: FilterOptions): Filter {
  const { scope, writer, since, until } = checked(FilterOptions, options, "filter");
  return {
    scope: canonicalLabel(scope),
    writer: canonicalLabel(writer),
    since: toMilliseconds(since),
    until: toMilliseconds(until, true),
  };
}

export function toQuestion(question: string): string {
  const text = checked(z.string(), question, "question").toWellFormed().trim();
  if (text === "") throw new MasreadError("INVALID_INPUT", "The question is empty.");
  if (Buffer.byteLength(text) > LIMITS.questionBytes) {
    throw new MasreadError("LIMIT_EXCEEDED", `A question may have up to ${LIMITS.questionBytes} bytes.`);
  }
  return text;
}
