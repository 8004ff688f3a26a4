import Big from "big.js";
import { STATE_LIMITS } from "../limits.ts";

/** A number keeps its spelling until something is added to it, so the version 1.10 does not become 1.1. */
export interface Value {
  type: "number" | "text";
  text: string;
}

const DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** Whether the text is a number as JSON writes them. With a leading zero, as in 007, it is a code and no number. */
export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

export function isWithinLimits(decimal: string): boolean {
  return decimal.length <= 3 * STATE_LIMITS.digits && fits(new Big(decimal));
}

export function compareNumbers(a: string, b: string): number {
  return new Big(a).cmp(b);
}

/** The exact sum, unless it has too many digits. */
export function sum(a: string, b: string): Value | undefined {
  const total = new Big(a).plus(b);
  return fits(total) ? { type: "number", text: total.toFixed() } : undefined;
}

function fits({ c: digits, e: exponent }: Big): boolean {
  return exponent < STATE_LIMITS.digits && digits.length - 1 - exponent <= STATE_LIMITS.digits;
}
