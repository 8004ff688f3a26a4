import { MasreadError } from "../../errors.ts";

const PLAIN = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const AS_TYPED =
  /^(?<sign>[-+−]?)(?<whole>0|[1-9]\d*|[1-9]\d{0,2}(?<gap>[,.'’\s])\d{3}(?:\k<gap>\d{3})*|(?=\.\d))(?:(?<mark>[.,])(?<fraction>\d+))?(?<exponent>[eE][+-]?\d+)?$/;

/**
 * A number as people save it (1,5 or 1 234.50 or −3), spelled as in JSON with all its digits. `undefined` for other text,
 * and for codes with a leading zero. A lone point is a decimal point; 1,234 has two readings, and is `INVALID_INPUT`.
 */
export function readDecimal(text: string): string | undefined {
  if (PLAIN.test(text)) return text;
  const parts = AS_TYPED.exec(text)?.groups;
  if (!parts) return undefined;
  const { sign, whole = "", gap, mark, fraction, exponent = "" } = parts;
  if (gap !== undefined && gap === mark) return undefined;
  if (/^\D?[1-9]\d{0,2},\d{3}$/.test(text)) {
    const choices = `${text.replace(",", "")} or ${text.replace(",", ".")}`;
    throw new MasreadError("INVALID_INPUT", `"${text}" is ambiguous. Write it as ${choices}.`);
  }
  return `${sign && sign !== "+" ? "-" : ""}${whole.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
}
