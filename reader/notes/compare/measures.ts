/** Code, not the model, compares what was read of two things. Each result is undefined where the two cannot be compared. */
import { casual } from "chrono-node/en";
import { keysOf } from "../../wording.ts";

type Order = -1 | 0 | 1;

/** Stands in for the parts that neither time gives. */
const REFERENCE = new Date("2000-01-03T00:00:00Z");
const PARTS = ["year", "month", "day", "hour", "minute", "second"] as const;

/** The parts of a time that the text states, largest first. */
function partsOf(text: string): (number | undefined)[] {
  const start = casual.parse(text, REFERENCE)[0]?.start;
  const stated = PARTS.map((part) => (start?.isCertain(part) ? start.get(part)! : undefined));
  const [, year, era] = /(?<![\d:.])(\d{3,4}|\d\d?(?= ?(?:BC|AD|CE)))(?![\d:])( ?BC)?/.exec(text) ?? [];
  return year ? stated.with(0, (era ? -1 : 1) * Number(year)) : stated.with(0, undefined);
}

export function compareTimes(a: string, b: string): Order | undefined {
  const [first, second] = [partsOf(a), partsOf(b)];
  for (const [i, part] of first.entries()) {
    if (part === second[i]) continue;
    return part === undefined || second[i] === undefined ? undefined : (Math.sign(part - second[i]) as Order);
  }
  return undefined;
}

const COUNTING = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const SCALES: Record<string, number> = { hundred: 1e2, thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 };
const AMOUNT = new RegExp(
  String.raw`(?<sign>[$€£¥])?(?<![\w.]|ty[- ])(?<number>-?\d[\d,]*(?:\.\d+)?|(?:${COUNTING.join("|")})\b)` +
    String.raw` ?(?<scale>${Object.keys(SCALES).join("|")})? ?(?<unit>[\p{L}%°]+)?`,
  "iu",
);

function amountOf(text: string): { value: number; unit: string } | undefined {
  const { sign = "", number, scale = "", unit = "" } = AMOUNT.exec(text)?.groups ?? {};
  if (!number) return undefined;
  const counted = COUNTING.indexOf(number.toLowerCase());
  const digits = number.replace(/,(?=\d{3}(?!\d))/g, "").replace(/,$/, "");
  const value = (counted < 0 ? Number(digits) : counted) * (SCALES[scale.toLowerCase()] ?? 1);
  return Number.isNaN(value) ? undefined : { value, unit: sign + (keysOf(unit).join() || unit) };
}

/** Amounts in different units are not compared. */
export function compareAmounts(a: string, b: string): Order | undefined {
  const [first, second] = [amountOf(a), amountOf(b)];
  if (!first || !second || (first.unit && second.unit && first.unit !== second.unit)) return undefined;
  return Math.sign(first.value - second.value) as Order;
}

/** Endings that make an adjective of a place: Iran and Iranian, Italy and Italian. */
const ADJECTIVE = /(?<=\p{L}{4})(?:ian|ish|es|an|ia|[aeiy])$/u;

/** Whether one names all that the other does, leaving aside the words of the question. */
export function areAlike(a: string, b: string, question: string): boolean {
  const asked = new Set(keysOf(question));
  const [fewer, more] = [a, b]
    .map((text) => keysOf(text).filter((key) => !asked.has(key)))
    .toSorted((x, y) => x.length - y.length) as [string[], string[]];
  if (fewer.length === 0) return keysOf(a).join() === keysOf(b).join();
  const forms = (key: string): string[] => [key, key.replace(ADJECTIVE, "")];
  return fewer.every((key) => more.flatMap(forms).some((form) => forms(key).includes(form)));
}
