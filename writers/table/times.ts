import { Info } from "luxon";
import { type DateOrder, readingsOf } from "../time.ts";
import { invalid } from "./faults.ts";
import { Column, type ColumnOptions } from "./notation.ts";
import { remembering } from "./remember.ts";

const HOUR = 3_600_000;
/** Longer than any time. */
const MAX_LENGTH = 100;

const BARE_CLOCK = /^\[?\d\d?(?::\d\d){0,2}(?:[.,]\d+)?\s?(?:[ap]\.?m\.?)? ?[a-z]{0,4}(?:[+-]\d\d?:?(?:\d\d)?)?\]?$/i;
const FROM_NOW = /\b(?:ago|now|today|yesterday|tomorrow)\b/i;
const MINUTES_AND_SECONDS = /:(?<=(?:^|[^\d+-])\d\d?:)([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?(?![:\d])/;
const EPOCH = /^(?:[1-9]\d{9}|1\d{12})$/;
/** Day and month as numbers, before a year. 24-05-18 is left out, since it may start with the year. */
const DAY_AND_MONTH = /(?<![\d/.:-])(\d\d?)(?:[/.] ?(\d\d?)[/.] ?\d\d|-(\d\d?)-\d{4})/;

/** A time of day with no date. */
export function isBareClock(text: string): boolean {
  return text.length < 30 && BARE_CLOCK.test(text);
}

/** A time that depends on when it is read would give one file another result tomorrow. */
export function namesItsDate(text: string): boolean {
  return !isBareClock(text) && !FROM_NOW.test(text);
}

/** The time under some order of day and month, or NaN. */
export function anyTimeOf(text: string): number {
  if (!/\d/.test(text) || !namesItsDate(text)) return NaN;
  return readingsOf(text, { zone: "UTC" })[0] ?? readingsOf(text, { zone: "UTC", order: "month-first" })[0] ?? NaN;
}

interface TimeColumnOptions extends ColumnOptions<DateOrder> {
  zone: string | undefined;
  order: DateOrder | undefined;
  /** Whether the user has a way to give the order. */
  hasOption: boolean;
}

/** Reads one column of times. Parsing one costs as much as a hundred rows, so each hour's start is parsed once. */
export class TimeColumn extends Column<DateOrder> {
  private readonly zone: string | undefined;
  private readonly fix: string;
  /** Once it is set, it stays. */
  private order: DateOrder | undefined;
  /** The cell that is being read, for messages. */
  private cell = "";
  /** The text around the last time's minutes and seconds. Most rows are from the same hour as the one before. */
  private last = { before: "", after: "", start: NaN };

  constructor(options: TimeColumnOptions) {
    super(options);
    this.zone = options.zone;
    this.order = options.order;
    this.fix = `Write dates as 2024-05-18${options.hasOption ? ", or give --date-order day-first or month-first" : ""}.`;
  }

  /** NaN if the text is no time. A date with two readings throws: to skip those would lose whole days. */
  read(text: string): number {
    if (text.length > MAX_LENGTH) return NaN;
    this.cell = text;
    const match = MINUTES_AND_SECONDS.exec(text);
    if (!match) {
      if (EPOCH.test(text)) return Number(text) * (text.length === 10 ? 1000 : 1);
      // Dates repeat, and seconds since 1970 do not.
      return /^\d{9}/.test(text) ? this.parse(text) : this.dateOf(text);
    }
    const [whole, minutes, seconds = "0", fraction] = match;
    const before = text.slice(0, match.index);
    const after = text.slice(match.index + whole.length);
    if (before !== this.last.before || after !== this.last.after) {
      this.last = { before, after, start: this.startOfHour(`${before}\0${after}`) };
    }
    const { start } = this.last;
    if (Number.isNaN(start)) return this.parse(text);
    const milliseconds = fraction === undefined ? 0 : Number(fraction.slice(0, 3).padEnd(3, "0"));
    return start + Number(minutes) * 60_000 + Number(seconds) * 1000 + milliseconds;
  }

  /** `time` is what `text` was read as. Where clocks go back, the same text comes again: this is that later time. */
  again(text: string, time: number): number {
    if (this.zone === "UTC" || !this.goesBackSoon(Math.floor(time / HOUR))) return time;
    return time + this.timeToRepeat(text.replace(MINUTES_AND_SECONDS, ":$1"));
  }

  glance(text: string): void {
    const order = orderShownBy(text);
    if (order && !this.shown.has(order) && !Number.isNaN(anyTimeOf(text))) this.shown.add(order);
  }

  private readonly goesBackSoon = remembering((hour: number) => {
    const zone = Info.normalizeZone(this.zone);
    return zone.offset((hour + 3) * HOUR) < zone.offset(hour * HOUR);
  });

  private readonly timeToRepeat = remembering((text: string) => {
    const at = (repeated: boolean): number =>
      readingsOf(text, { zone: this.zone, order: this.order, repeated })[0] ?? 0;
    return at(true) - at(false);
  });

  private readonly dateOf = remembering((text: string) => this.parse(text));

  /** NaN where there is no time, or where the clocks change within the hour. */
  private readonly startOfHour = remembering((around: string) => {
    const start = this.parse(around.replace("\0", ":00:00"));
    return this.parse(around.replace("\0", ":59:59")) - start === HOUR - 1000 ? start : NaN;
  });

  private parse(text: string): number {
    if (!namesItsDate(text)) return NaN;
    const shown = orderShownBy(text);
    if (shown && shown !== this.order && !Number.isNaN(anyTimeOf(text))) {
      if (this.order) throw invalid(`"${this.cell}" is not ${this.order}. ${this.fix}`);
      this.shown.add((this.order = shown));
    }
    const [time = NaN, other] = readingsOf(text, { zone: this.zone, order: this.order });
    if (other === undefined) {
      // A date with points was read with the day first, and the rest must agree with it.
      const [, a, b] = (!this.order && !Number.isNaN(time) && DAY_AND_MONTH.exec(text)) || [];
      if (b !== undefined && Number(a) !== Number(b)) this.order = "day-first";
      return time;
    }
    const [order, contrary] = this.evidence();
    if (!order || contrary) throw invalid(`"${this.cell}" may have the day or the month first. ${this.fix}`);
    this.order = order;
    return this.parse(text);
  }
}

function orderShownBy(text: string): DateOrder | undefined {
  const [, a, b, dashed] = DAY_AND_MONTH.exec(text) ?? [];
  return Number(a) > 12 ? "day-first" : Number(b ?? dashed) > 12 ? "month-first" : undefined;
}
