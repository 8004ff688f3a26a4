import { codeOf } from "../../../errors.ts";
import { parseTime } from "../../time.ts";
import type { Doubt } from "./cell.ts";
import type { DateOrder } from "./options.ts";

/** A time of day with no date. */
export const CLOCK_ONLY = /^\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\.?|z)?$/i;
/** The text up to the hour, the rest of the clock, and what follows it. */
const HOUR = /^((?:.*?(?:[\sT_]|\d{4}:))??\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?(?![\d:])(.*)$/;
/** Day and month as numbers, before a year. 24-05-18 is left out, since it may start with the year. */
const DAY_AND_MONTH = /(?<![\d/.:-])(\d\d?)(?:[/.] ?(\d\d?)[/.] ?\d\d|-(\d\d?)-\d{4})/;
const EPOCH = /^(?:[1-9]\d{9}|1\d{12})$/;
/** `parseTime` reads these by today's date, so a file would give other findings tomorrow. */
const RELATIVE = /\b(?:now|today|yesterday|tomorrow|ago)\b|^\d\d?\s?[ap]\.?m\.?$/i;

/** The time under some order of day and month, or NaN. */
export function anyTimeOf(text: string): number {
  const time = tryTime(text, "UTC", "day-first");
  return Number.isNaN(time) ? tryTime(text, "UTC", "month-first") : time;
}

function tryTime(text: string, zone: string, order: DateOrder | undefined): number {
  if (RELATIVE.test(text) || CLOCK_ONLY.test(text)) return NaN;
  try {
    return parseTime(text, { zone, order });
  } catch (error) {
    if (codeOf(error) !== "INVALID_INPUT") throw error;
    return NaN;
  }
}

/** Reads one column, and learns from a date such as 18/05/2024 how to read 01/02/2024. */
export class TimeColumn {
  private readonly zone: string;
  private order: DateOrder | undefined;
  /** The calendar is slow, and a log stays in one hour for many rows. */
  private hour = { head: "", tail: "", time: NaN };
  private last = { text: "", time: NaN };
  /** The first date of this pass that was met with no order known, and that depends on it. */
  private unsure: { text: string; line: number | undefined; refused: boolean } | undefined;
  private contrary: Doubt | undefined;

  constructor(zone: string, order: DateOrder | undefined) {
    // Refuses an unknown zone, which would otherwise pass for a file of unreadable times.
    parseTime("2000-01-01", { zone });
    this.zone = zone;
    this.order = order;
  }

  /** NaN if the text is not a time, or not yet. */
  read(text: string, line: number | undefined): number {
    if (text === this.last.text) return this.last.time;
    if (EPOCH.test(text)) return Number(text) * (text.length === 10 ? 1000 : 1);
    const [, head, minute, second = "0", fraction, tail = ""] = HOUR.exec(text) ?? [];
    if (head !== undefined) {
      if (head !== this.hour.head || tail !== this.hour.tail) {
        this.hour = { head, tail, time: this.parse(`${head}:00${tail}`, text, line) };
      }
      const milliseconds = fraction ? Number(`${fraction}00`.slice(0, 3)) : 0;
      return this.hour.time + (Number(minute) * 60 + Number(second)) * 1000 + milliseconds;
    }
    this.last = { text, time: this.parse(text, text, line) };
    return this.last.time;
  }

  /** Why what was read so far cannot be trusted. */
  get doubt(): Doubt | undefined {
    if (this.contrary || !this.unsure || !(this.unsure.refused || this.hasLearned)) return this.contrary;
    const { text, line } = this.unsure;
    const fix = "Say which with --date-order day-first or month-first, or write dates as 2024-05-18.";
    return { problem: `"${text}" may have the day or the month first. ${fix}`, line };
  }

  /** A later date showed how to read an earlier one. Dates with points were read with the day first. */
  get hasLearned(): boolean {
    return this.unsure !== undefined && (this.unsure.refused ? this.order !== undefined : this.order === "month-first");
  }

  /** Keeps what was learned, for another pass. */
  rewind(): void {
    this.unsure = undefined;
    this.hour = { head: "", tail: "", time: NaN };
    this.last = { text: "", time: NaN };
  }

  private parse(text: string, original: string, line: number | undefined): number {
    const time = tryTime(text, this.zone, this.order);
    const [, a, b, dashed] = DAY_AND_MONTH.exec(text) ?? [];
    const shown = Number(a) > 12 ? "day-first" : Number(b ?? dashed) > 12 ? "month-first" : undefined;
    if (shown && shown !== this.order && !Number.isNaN(anyTimeOf(text))) {
      if (this.order) {
        this.contrary ??= { problem: `"${original}" is not ${this.order}. Write all the dates one way.`, line };
      }
      this.order ??= shown;
      return tryTime(text, this.zone, this.order);
    }
    const refused = !this.order && Number.isNaN(time) && !Number.isNaN(anyTimeOf(text));
    if (!this.order && !this.unsure?.refused && (refused || (a !== undefined && a !== (b ?? dashed)))) {
      this.unsure = { text: original, line, refused };
    }
    return time;
  }
}
