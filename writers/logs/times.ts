import { MasreadError, messageOf } from "../../errors.ts";
import { fieldKey } from "../table/index.ts";
import { parseTime, type TimeOptions } from "../time.ts";
import { detached } from "./identity.ts";

export const HOUR = 3_600_000;
/** Bounds each table of remembered times. It holds five years of hours. */
export const MAX_REMEMBERED = 50_000;

/** The keys that a time goes by, the likeliest first. */
export const TIME_KEYS = [
  "time",
  "timestamp",
  "@timestamp",
  "datetime",
  "ts",
  "date",
  "createdat",
  "created",
  "at",
  "when",
  "day",
];

const BARE_CLOCK = /^\[?\d\d?(?::\d\d){0,2}(?:[.,]\d+)?\s?(?:[ap]\.?m\.?)? ?[a-z]{0,4}(?:[+-]\d\d?:?(?:\d\d)?)?\]?$/i;
const FROM_NOW = /\b(?:ago|now|today|yesterday|tomorrow)\b/i;
const MINUTES_AND_SECONDS = /:(?<=(?:^|[^\d+-])\d\d?:)([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?(?![:\d])/;

export function isBareClock(text: string): boolean {
  return text.length < 30 && BARE_CLOCK.test(text);
}

/** A time that depends on when it is read would put one line into a new bucket on each pass. */
export function namesItsDate(text: string): boolean {
  return !isBareClock(text) && !FROM_NOW.test(text);
}

/** The key of the field that holds a record's time: one with a usual name, or else the only one named like a time. */
export function timeKeyAmong(fields: readonly string[]): string | undefined {
  const keys = fields.map(fieldKey);
  const alike = keys.filter((key) => /time|(?<!up|vali|candi)date/.test(key));
  return TIME_KEYS.find((key) => keys.includes(key)) ?? (alike.length === 1 ? alike[0] : undefined);
}

/** Reads the times of a log. Parsing one costs as much as a hundred rows, so each hour's start is parsed once. */
export class TimeReader {
  private readonly options: TimeOptions;
  /** NaN where there is no time, or where the clocks change within the hour. */
  private readonly starts = new Map<string, number>();
  /** The text around the last time's minutes and seconds. Most lines are from the same hour as the one before. */
  private last = { before: "", after: "", start: NaN };

  constructor(options: TimeOptions) {
    this.options = options;
  }

  /** `undefined` if the text is no time. A date with two readings throws: to skip those would lose whole days. */
  readonly read = (text: string): number | undefined => {
    const match = MINUTES_AND_SECONDS.exec(text);
    if (!match) {
      // Dates repeat, and seconds since 1970 do not.
      if (/^\d{9}/.test(text)) return orNone(this.parse(text));
      return orNone(this.starts.get(text) ?? this.remember(text, this.parse(text)));
    }
    const [whole, minutes, seconds = "0", fraction] = match;
    const before = text.slice(0, match.index);
    const after = text.slice(match.index + whole.length);
    if (before !== this.last.before || after !== this.last.after) {
      this.last = { before, after, start: this.startOfHour(text, before, after) };
    }
    const { start } = this.last;
    if (Number.isNaN(start)) return orNone(this.parse(text));
    const milliseconds = fraction === undefined ? 0 : Number(fraction.slice(0, 3).padEnd(3, "0"));
    return start + Number(minutes) * 60_000 + Number(seconds) * 1000 + milliseconds;
  };

  private startOfHour(text: string, before: string, after: string): number {
    const hour = `${before}:00:00${after}`;
    const known = this.starts.get(hour);
    if (known !== undefined) return known;
    // The text itself goes first, so that a message quotes what the file holds.
    const start = Number.isNaN(this.parse(text)) ? NaN : this.parse(hour);
    return this.remember(hour, this.parse(`${before}:59:59${after}`) - start === HOUR - 1000 ? start : NaN);
  }

  private remember(text: string, time: number): number {
    if (this.starts.size === MAX_REMEMBERED) this.starts.clear();
    if (text.length <= 100) this.starts.set(detached(text), time);
    return time;
  }

  private parse(text: string): number {
    try {
      return namesItsDate(text) ? parseTime(text, this.options) : NaN;
    } catch (error) {
      if (!isAmbiguous(error)) return NaN;
      const fix = "Or say which with --date-order day-first or month-first.";
      throw new MasreadError("INVALID_INPUT", `${messageOf(error)} ${fix}`, { cause: error });
    }
  }
}

function orNone(time: number): number | undefined {
  return Number.isNaN(time) ? undefined : time;
}

export function isAmbiguous(error: unknown): boolean {
  return messageOf(error).includes('" is ambiguous.');
}
