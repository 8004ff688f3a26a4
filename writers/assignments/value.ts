import { type Assignment, assignmentSchema, isDecimal, type Value } from "../../state/index.ts";
import { invalid, readDecimal } from "../table/index.ts";

/** Text in straight quotes, or in those that a word processor makes of them. A source for larger patterns. */
export const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'|[“„][^“”„]*[”“]|‘[^‘]*’`;
const ONLY_QUOTED = new RegExp(`^(?:${QUOTED})$`, "s");

/** A value as typed on the command line: a number if it is plainly one, else text. Quotes make text of anything. */
export function parseValue(typed: string): Value {
  const text = typed.trim();
  const quoted = unquote(text);
  if (quoted !== undefined) return { type: "text", text: quoted };
  const number = plainNumber(text);
  // A phone number keeps its plus sign.
  return number === undefined || /^\+\d{7}/.test(text) ? { type: "text", text } : { type: "number", text: number };
}

/** An amount to add, as typed. */
export function parseAmount(typed: string): string {
  const amount = plainNumber(typed.trim());
  if (amount !== undefined) return amount;
  throw invalid(`${JSON.stringify(typed.slice(0, 60))} is not a number. Write it like 5, -2 or 1234.5.`);
}

/** Where people type values one by one, 1,2 and 1 200 are as likely to be lists. */
function plainNumber(text: string): string | undefined {
  if (isDecimal(text)) return text;
  return /^[-+−]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? readDecimal(text) : undefined;
}

export function unquote(text: string): string | undefined {
  if (!ONLY_QUOTED.test(text)) return undefined;
  const inner = text.slice(1, -1);
  if (!text.startsWith('"')) return inner;
  try {
    return String(JSON.parse(text));
  } catch {
    // Backslashes that are no escapes, as in a Windows path, stay.
    return inner;
  }
}

/** Refuses what the stored form cannot hold. */
export function checkAssignment(assignment: Assignment): Assignment {
  const { error } = assignmentSchema.safeParse(assignment);
  if (error) throw invalid(`${error.issues[0]?.message}.`);
  return assignment;
}
