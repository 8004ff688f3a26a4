import { type Assignment, canonicalName } from "../../state/index.ts";
import { invalid } from "../table/index.ts";
import type { Names } from "./names.ts";
import { parseAmount, parseValue, unquote } from "./value.ts";

/** A source for larger patterns. Dollar signs are for cells, as in $A$1. */
export const NAME = String.raw`[\p{L}_$][\p{L}\p{M}\p{N}_$]*(?:[-.:!/][\p{L}\p{M}\p{N}_$]+)*`;
const UNSIGNED = String.raw`\d{1,400}(?:\.\d+)?(?:[eE][+-]?\d+)?|\.\d+`;

const ONLY_NAME = new RegExp(`^${NAME}$`, "u");
const NAME_THEN_NUMBER = new RegExp(
  String.raw`^(${NAME})\s*([-+−–])\s*(?:([-+−]?(?:${UNSIGNED}))|\(([-+−]?(?:${UNSIGNED}))\))$`,
  "u",
);
const NUMBER_THEN_NAME = new RegExp(String.raw`^([-+−]?(?:${UNSIGNED}))\s*\+\s*(${NAME})$`, "u");

/** Text that can be nothing else, and needs no quotes: 007, 1.2.3, 2024-05-18, 14:05, true and false. */
const PLAIN_TEXT =
  /^(?:0\d+|\+\d{7,}|\d+(?:\.\d+){2,}|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|\d\d?(?::\d\d)+|true|false)$/i;

/** Longer than any two names and a number, and short enough that no pattern can be slow. */
const MAX_UNQUOTED = 1000;

/** What `name = expression` does. */
export function parseExpression(name: string, expression: string, names: Names): Assignment {
  const text = canonicalName(expression);
  const quoted = unquote(expression.trim());
  if (quoted !== undefined) return { op: "set", name, value: { type: "text", text: quoted } };
  const value = parseValue(text);
  if (value.type === "number" || PLAIN_TEXT.test(text)) return { op: "set", name, value };
  if (text.length > MAX_UNQUOTED) throw invalid("the value is too long to be a number or a name. Put text in quotes.");

  // pump-7 is a variable if there is one of that name, and else pump minus 7.
  const sum = names.isKnown(text) ? undefined : readSum(text);
  if (sum) {
    const from = names.resolve(sum.word);
    return from === name ? { op: "add", name, amount: sum.amount } : { op: "copy", name, from, plus: sum.amount };
  }
  if (ONLY_NAME.test(text)) return { op: "copy", name, from: names.resolve(text) };
  throw invalid(
    `cannot read the value ${JSON.stringify(text.slice(0, 60))}. Write a number such as 1234.5, "text" in quotes, a variable, or a variable plus or minus a number.`,
  );
}

function readSum(text: string): { word: string; amount: string } | undefined {
  const [, word, sign, bare, bracketed = ""] = NAME_THEN_NUMBER.exec(text) ?? [];
  if (word !== undefined) return { word, amount: signed(bare ?? bracketed, sign !== "+") };
  const [, amount = "", last] = NUMBER_THEN_NAME.exec(text) ?? [];
  return last === undefined ? undefined : { word: last, amount: parseAmount(amount) };
}

export function signed(typed: string, subtract: boolean): string {
  const amount = parseAmount(typed);
  if (!subtract) return amount;
  return amount.startsWith("-") ? amount.slice(1) : `-${amount}`;
}
