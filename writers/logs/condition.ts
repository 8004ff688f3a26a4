import Big from "big.js";
import { MasreadError, messageOf } from "../../errors.ts";
import { namesItsDate, readDecimal } from "../table/index.ts";
import { parseTime, readingsOf } from "../time.ts";
import type { Fields } from "./fields.ts";
import { canonicalIdentity } from "./identity.ts";

/** `~` is "contains". */
type Operator = "=" | "!=" | "<" | "<=" | ">" | ">=" | "~" | "!~";

/** The kind of the value decides how a field is compared. A time is a span: a day runs to its last millisecond. */
export type Condition = { field: string; operator: Operator } & (
  | { kind: "text"; text: string }
  | { kind: "number"; decimal: string; number: number }
  | { kind: "time"; start: number; end: number }
);

const CONDITION = /^([^=!<>~]+)(==|!=|<>|<=|>=|!~|[=<>~])(?![=<>~])(.*)$/s;
const SECOND_CONDITION = /(?:\s(?:and|or)\s|&&|\|\||,)\s*[\w.]+\s*(?:[=<>~]|!=)/i;
const SPAN = /^(\S+Z)\/(\S+Z)$/;

export function parseCondition(text: string, zone: string, keyOf: (field: string) => string): Condition {
  const refuse = (problem: string): MasreadError => new MasreadError("INVALID_INPUT", `--where '${text}': ${problem}`);
  const [, name, sign = "", rest = ""] = CONDITION.exec(text) ?? [];
  if (name === undefined) {
    throw refuse("write a field, then one of = != < <= > >= ~ !~, then a value, all in quotes, as in 'status>=500'.");
  }
  const operator = (sign === "==" ? "=" : sign === "<>" ? "!=" : sign) as Operator;
  const subject = { field: keyOf(name), operator };
  const value = canonicalIdentity(rest);
  const quoted = /^(["'])(.*)\1$/s.exec(value)?.[2];
  if ((quoted === undefined ? SECOND_CONDITION : /["']\s+(?:and|or)\s.*["']/i).test(quoted ?? value)) {
    throw refuse("give each condition its own --where, or put the value in quotes.");
  }
  if (quoted !== undefined) return { ...subject, kind: "text", text: canonicalIdentity(quoted) };
  if (operator.endsWith("~")) return { ...subject, kind: "text", text: value };

  const decimal = readDecimal(value);
  if (decimal !== undefined)
    return { ...subject, kind: "number", decimal: new Big(decimal).toString(), number: Number(decimal) };
  const orders = /[<>]/.test(operator);
  if (orders || /^[\p{L}\d].*\d/u.test(value)) {
    try {
      return { ...subject, kind: "time", ...readSpan(value, zone) };
    } catch (error) {
      const meansTime = subject.field === keyOf("time") || readingsOf(value, { zone }).length > 1;
      if (orders || meansTime) throw refuse(`${messageOf(error)} To compare it as text, put it in quotes.`);
    }
  }
  return { ...subject, kind: "text", text: value };
}

function readSpan(value: string, zone: string): { start: number; end: number } {
  const [, first = value, last = value] = SPAN.exec(value) ?? [];
  const span = { start: parseTime(first, { zone }), end: parseTime(last, { zone, end: true }) };
  if (namesItsDate(value)) return span;
  throw new MasreadError("INVALID_INPUT", `"${value}" would mean another time tomorrow. Write the date too.`);
}

/** Parsing the result gives a condition with the same meaning, in any zone. */
export function formatCondition(condition: Condition): string {
  const { field, operator } = condition;
  if (condition.kind === "text") return `${field}${operator}"${condition.text}"`;
  if (condition.kind === "number") return `${field}${operator}${condition.decimal}`;
  const { start, end } = condition;
  const iso = (time: number): string => new Date(time).toISOString();
  if (operator.startsWith(">")) return `${field}>=${iso(operator === ">" ? end + 1 : start)}`;
  if (operator.startsWith("<")) return `${field}<${iso(operator === "<" ? start : end + 1)}`;
  return `${field}${operator}${iso(start)}/${iso(end)}`;
}

/** An empty field equals no number or time, and is neither above nor below one. `undefined`: it cannot be compared. */
export function holds(condition: Condition, value: string, fields: Fields): boolean | undefined {
  const { field, operator } = condition;
  let order: number | undefined;
  if (condition.kind === "text") {
    const text = canonicalIdentity(value);
    if (operator === "~" || operator === "!~") return text.includes(condition.text) === (operator === "~");
    order = text === condition.text ? 0 : text < condition.text ? -1 : 1;
  } else if (value === "") {
    return operator === "!=";
  } else if (condition.kind === "number") {
    const { decimal, number } = condition;
    const own = fields.number(field, value);
    // Long ids that differ can be the same double.
    if (own !== undefined) order = Number(own) - number || (own === decimal ? 0 : new Big(own).cmp(decimal));
    else if (operator === "=" || operator === "!=") order = 1;
  } else {
    const time = fields.time(field, value);
    if (!Number.isNaN(time)) order = time < condition.start ? -1 : Number(time > condition.end);
  }
  if (order === undefined) return undefined;
  if (operator === "!=") return order !== 0;
  return operator.includes(order === 0 ? "=" : order < 0 ? "<" : ">");
}
