/** Code, not the model, compares what was read of two things. Each result is undefined where the two cannot be compared. */
import { casual, GB } from "chrono-node/en";
import type { Chrono } from "chrono-node/en";
import { keysOf } from "../../wording.ts";

type Order = -1 | 0 | 1;

/** They stand in for the present. A part that differs between them, as in "two days ago", is not stated. */
const PRESENTS = [new Date("2000-01-03T00:00:00Z"), new Date("2004-07-17T05:31:11Z")] as const;
const PARTS = ["timezoneOffset", "year", "month", "day", "hour", "minute", "second"] as const;
const YEAR = /(?<![\d:.])(\d{3,4}|\d\d?(?= ?(?:BC|AD|CE)))(?![\d:]| years)( ?BC)?/;

type Parts = Record<(typeof PARTS)[number], number | undefined>;

/** The parts of a time that the text states. */
function partsOf(text: string, parser: Chrono): Parts {
  const [one, other] = PRESENTS.map((present) => parser.parse(text, present)[0]?.start);
  const stated = (part: keyof Parts): number | undefined =>
    one?.isCertain(part) && one.get(part) === other?.get(part) ? one.get(part)! : undefined;
  const parts = Object.fromEntries(PARTS.map((part) => [part, stated(part)])) as Parts;
  const [, year, era] = YEAR.exec(text) ?? [];
  return year ? { ...parts, year: (era ? -1 : 1) * Number(year) } : parts;
}

function orderOf(first: Parts, second: Parts): Order | undefined {
  const part = PARTS.find((name) => first[name] !== second[name]);
  if (!part || part === "timezoneOffset" || first[part] === undefined || second[part] === undefined) return undefined;
  return Math.sign(first[part] - second[part]) as Order;
}

/** 03/04 may be in March or in April, so the order must be the same both ways. Times in different zones have none. */
export function compareTimes(a: string, b: string): Order | undefined {
  const [monthFirst, dayFirst] = [casual, GB].map((parser) => {
    const read = (text: string): Parts => partsOf(text, /\d[./-]\d/.test(text) ? parser : casual);
    return orderOf(read(a), read(b));
  });
  return monthFirst === dayFirst ? monthFirst : undefined;
}

const COUNTING = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const SCALES: Record<string, number> = { hundred: 1e2, thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 };
const AMOUNT = new RegExp(
  String.raw`(?<sign>[$€£¥])?(?<![\w.]|ty[- ])(?<minus>−|minus )?(?<number>-?\d[\d,]*(?:\.\d+)?|(?:${COUNTING.join("|")})\b)` +
    String.raw` ?(?<scale>${Object.keys(SCALES).join("|")})? ?(?<unit>[\p{L}%°]+)?`,
  "iu",
);

/** A number in pieces, such as 3/4 or 1 200, is not its first piece. */
const PIECES = /^\D*\d+(?:\/\d|\s\d{3}\b)/;
const DURATION = /^\D*(\d+(?::\d\d)+)/;
const RATE = /(?:\/|\b(?:per|an?|each|every) )(h|s|second|minute|hour|day|night|week|month|year)\b/i;

/** Units that may be a factor. */
const FACTORS = /^([kKMB]|[mb]n|dozen|hundred|thousand|[mb]illion)$/;

interface Amount {
  value: number;
  unit: string;
  rate?: string;
  /** It cannot be the unit of a bare number too. */
  strict: boolean;
}

function amountOf(text: string): Amount | undefined {
  const places = DURATION.exec(text)?.[1]!.split(":").map(Number);
  if (places) return { value: places.reduce((sum, n) => 60 * sum + n), unit: ":".repeat(places.length), strict: true };
  const { sign = "", minus, number, scale = "", unit = "" } = AMOUNT.exec(text)?.groups ?? {};
  if (!number || PIECES.test(text)) return undefined;
  const counted = COUNTING.indexOf(number.toLowerCase());
  const digits = number.replace(/,(?=\d{3}(?!\d))/g, "").replace(/,$/, "");
  const value = (minus ? -1 : 1) * (counted < 0 ? Number(digits) : counted) * (SCALES[scale.toLowerCase()] ?? 1);
  const rate = RATE.exec(text)?.[1]!.toLowerCase();
  if (Number.isNaN(value)) return undefined;
  return { value, unit: sign + (keysOf(unit).join() || unit), rate, strict: FACTORS.test(unit) };
}

function shareUnit(a: Amount, b: Amount): boolean {
  if (a.rate && b.rate && a.rate !== b.rate) return false;
  return a.unit === b.unit || ((!a.unit || !b.unit) && !a.strict && !b.strict);
}

/** Amounts in different units are not compared. Nor are those that differ only further on: 5 ft 11 and 5 ft 9. */
export function compareAmounts(a: string, b: string): Order | undefined {
  const [first, second] = [amountOf(a), amountOf(b)];
  if (!first || !second || !shareUnit(first, second)) return undefined;
  const order = Math.sign(first.value - second.value) as Order;
  const [restOfA, restOfB] = [a, b].map((text) => text.replace(AMOUNT, "").replace(/\D/g, ""));
  return order === 0 && restOfA !== restOfB ? undefined : order;
}

/** Endings that make an adjective of a place: Iran and Iranian, Italy and Italian. */
const ADJECTIVE = /(?<=\p{L}{4})(?:ian|ish|es|an|ia|[aeiy])$/u;

/** Words before a name that leave it the same name. */
const LEADING = new Set(["the", "a", "an", "in", "at", "on", "from", "of"]);

/**
 * Whether one is the start of the other, or of a part of it, leaving aside the words of the question. So New York is like
 * "Queens, New York City", and York is not.
 */
export function areAlike(a: string, b: string, question: string): boolean {
  const idle = new Set([...LEADING, ...keysOf(question)]);
  const keysIn = (text: string): string[] => keysOf(text).filter((key) => !idle.has(key));
  const [fewer, more] = [a, b].toSorted((x, y) => keysIn(x).length - keysIn(y).length) as [string, string];
  if (keysIn(fewer).length === 0) return keysOf(a).join() === keysOf(b).join();
  const forms = (key = ""): string[] => [key, key.replace(ADJECTIVE, "")];
  const starts = (keys: string[]): boolean =>
    keysIn(fewer).every((key, i) => forms(keys[i]).some((form) => forms(key).includes(form)));
  return [more, ...more.split(/[,;(/]| and |(?<=\p{Ll})-(?=\p{Lu})/u)].map(keysIn).some(starts);
}
