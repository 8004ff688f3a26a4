import { DateTime, type DateTimeUnit, FixedOffsetZone, Info, type Zone } from "luxon";
import { MasreadError } from "../errors.ts";

export const DATE_ORDERS = ["day-first", "month-first"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export interface TimeOptions {
  /** The zone of a time that names none, from `resolveZone`. Default: this machine's. */
  zone?: string;
  /** Give the last millisecond of the year, month, day, hour, minute or second that the text names. */
  end?: boolean;
  /** How to read 01/02/2024. Default: it has two readings. */
  order?: DateOrder;
  /** Of a time that comes twice when clocks go back, give the second. */
  repeated?: boolean;
}

interface Day {
  year: number;
  month?: number;
  day?: number;
}

interface Clock {
  time: { hour: number; minute: number; second: number; millisecond: number };
  unit: DateTimeUnit;
  zone: Zone | undefined;
}

/** Longer than any time, and short enough that the patterns below cannot be slow. */
const MAX_LENGTH = 100;

/** What programs write by the million, and `Date.parse` reads far faster. It would turn 30 February into March. */
const ISO_INSTANT =
  /^\d{4}-(?!02-(?:29|3))(?!(?:0[469]|11)-31)\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{3})?(?:Z|[+-]\d\d:\d\d)$/;
const CLOCK =
  /(?<=^|[ ,_:]|\dt|日)(?<hour>\d\d?)(?=:| ?[ap]\.?m\b)(?::(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?(?: ?(?<half>[ap])\.?m\b\.?)?(?: ?(?:utc|gmt)?(?<offset>[+-]\d\d?(?::?\d\d)?)| ?(?<zone>[a-z]+\b))?(?: ?\([a-z ]+\)| [a-z]{3,4}$)?/;
const COMPACT = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t_ -]?(\d\d)(\d\d)(\d\d)?(?=$|[z+.-]))?(?!\d)/;
const WEEKDAY = /\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b/;
const AGO = /^(\d+(?:\.\d+)?|an?(?= )) ?([a-z]+) ago$/;

const AGO_UNITS = [
  ["seconds", /^s(?:ec(?:ond)?s?)?$/],
  ["minutes", /^m(?:in(?:ute)?s?)?$/],
  ["hours", /^h(?:(?:ou)?rs?)?$/],
  ["days", /^d(?:ays?)?$/],
  ["weeks", /^w(?:eeks?)?$/],
  ["months", /^months?$/],
  ["years", /^y(?:ears?)?$/],
] as const;

const DAYS_FROM_NOW = new Map(Object.entries({ "": 0, today: 0, yesterday: -1, tomorrow: 1 }));

/** Hours from UTC. CST, IST and BST each name several zones, so they are refused. */
const ZONE_NAMES = new Map(
  Object.entries({
    z: 0,
    utc: 0,
    gmt: 0,
    est: -5,
    edt: -4,
    cdt: -5,
    mst: -7,
    mdt: -6,
    pst: -8,
    pdt: -7,
    cet: 1,
    cest: 2,
    eet: 2,
    eest: 3,
    jst: 9,
  }),
);

const MONTH_LOCALES = ["en", "de", "fr", "es", "it", "pt", "nl"];
let monthNames: string[][] | undefined;

/** The one name of a zone that is given as Europe/Berlin, utc or +02:00. */
export function resolveZone(name: string): string {
  const zone = Info.normalizeZone(name.trim().replace(/^(?:gmt)?(?=[+-]\d)/i, "UTC"));
  if (zone instanceof FixedOffsetZone) return zone.name;
  if (zone.isValid) return new Intl.DateTimeFormat("en", { timeZone: zone.name }).resolvedOptions().timeZone;
  throw new MasreadError("INVALID_INPUT", `"${name}" is not a time zone. Use a name such as Europe/Berlin, or +02:00.`);
}

/** The one reading of a time. Nothing is guessed: text with no reading, or with two, is `INVALID_INPUT`. */
export function parseTime(text: string, options: TimeOptions = {}): number {
  const zone = options.zone && resolveZone(options.zone);
  const times = readingsOf(text, { ...options, zone });
  if (times.length === 1) return times[0]!;
  const days = times.map((time) => DateTime.fromMillis(time, { zone }).toISODate());
  const problem =
    times.length > 0
      ? `is ambiguous. Write the date as ${days.join(" or ")}.`
      : 'is not a time. Write it like 2024-05-18, 2024-05-18 14:05, 2024-05-18T14:05:00+02:00 or "2 hours ago".';
  throw new MasreadError("INVALID_INPUT", `"${text.slice(0, MAX_LENGTH)}" ${problem}`);
}

/** Every time that a text may mean, as people type it or save it in a file, in milliseconds since 1970. */
export function readingsOf(text: string, options: TimeOptions): number[] {
  const instant = !options.end && ISO_INSTANT.test(text) ? Date.parse(text) : NaN;
  if (!Number.isNaN(instant)) return [instant];
  if (text.length > MAX_LENGTH) return [];
  const zone = Info.normalizeZone(options.zone);
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^\[(.*)\]$/, "$1");
  const times = readCalendar(plain, zone, options);
  return times.length > 0 ? times : [readEpoch(plain) ?? readAgo(plain, zone) ?? NaN].filter(Number.isFinite);
}

/** The number of digits tells the unit. Shorter numbers are more likely years or spreadsheet day numbers. */
function readEpoch(text: string): number | undefined {
  const [, whole = "", fraction = ""] = /^@?(\d+)(?:[.,](\d+))?$/.exec(text) ?? [];
  const subSecondDigits = [0, 3, 6, 9].find((digits) => [9, 10].includes(whole.length - digits));
  if (subSecondDigits === undefined) return undefined;
  return Number(`${whole}${fraction}000`.slice(0, whole.length - subSecondDigits + 3));
}

function readAgo(text: string, zone: Zone): number | undefined {
  if (text === "now") return Date.now();
  const [, count = "", name = ""] = AGO.exec(text) ?? [];
  const unit = AGO_UNITS.find(([, pattern]) => pattern.test(name))?.[0];
  if (!unit) return undefined;
  const amount = count.startsWith("a") ? 1 : Number(count);
  return Math.round(
    DateTime.local({ zone })
      .minus({ [unit]: amount })
      .toMillis(),
  );
}

function readCalendar(plain: string, defaultZone: Zone, options: TimeOptions): number[] {
  if (plain === "") return [];
  const text = plain.replace(
    COMPACT,
    (_, year: string, month: string, day: string, ...clock: (string | undefined)[]) => {
      const [hour, minute, second] = clock;
      return `${year}-${month}-${day}${hour ? ` ${hour}:${minute}` : ""}${second ? `:${second}` : ""}`;
    },
  );
  const match = CLOCK.exec(text);
  const clock = match?.groups && readClock(match.groups);
  if (match && !clock) return [];
  const before = text.slice(0, match?.index).replace(/(?<=\d)[t_:]$/, match ? "" : "$&");
  const after = match ? text.slice(match.index + match[0].length) : "";
  const zone = clock?.zone ?? defaultZone;

  const times = readDays(`${before} ${after}`, zone, options.order).flatMap((day) => {
    const time = DateTime.fromObject({ ...day, ...clock?.time }, { zone });
    if (!time.isValid || (clock && day.day === undefined)) return [];
    // When clocks go back, an hour comes twice, and Luxon's own choice between the two depends on today's date.
    const start = DateTime[options.repeated ? "max" : "min"](time, ...time.getPossibleOffsets());
    const unit = clock?.unit ?? (day.day ? "day" : day.month ? "month" : "year");
    return (options.end ? start.endOf(unit) : start).toMillis();
  });
  return [...new Set(times)];
}

function readClock(parts: Record<string, string | undefined>): Clock | undefined {
  const { minute, second, fraction, half, offset } = parts;
  let hour = Number(parts.hour);
  if (half && hour > 12) return undefined;
  if (half) hour = (hour % 12) + (half === "p" ? 12 : 0);

  let zone: Zone | undefined;
  if (offset) {
    const [, hours = "", minutes = "0"] = /^.(\d\d??):?(\d\d)?$/.exec(offset) ?? [];
    if (Number(hours) > 14 || Number(minutes) > 59) return undefined;
    zone = FixedOffsetZone.instance((offset.startsWith("-") ? -1 : 1) * (Number(hours) * 60 + Number(minutes)));
  } else if (parts.zone) {
    const hours = ZONE_NAMES.get(parts.zone);
    if (hours === undefined) return undefined;
    zone = FixedOffsetZone.instance(hours * 60);
  }
  const millisecond = Number(`${fraction ?? ""}000`.slice(0, 3));
  return {
    time: { hour, minute: Number(minute ?? 0), second: Number(second ?? 0), millisecond },
    unit: fraction ? "millisecond" : second ? "second" : minute ? "minute" : "hour",
    zone,
  };
}

/** Every way to read a date. Some may not exist, such as a 13th month. */
function readDays(text: string, zone: Zone, order: TimeOptions["order"]): Day[] {
  const words = text
    .replace(WEEKDAY, (weekday) => (/\d/.test(text) ? "" : weekday))
    .replace(/(?<=\d)(?:st|nd|rd|th)\b|\b(?:at|of|de)\b/g, "")
    .split(/[ ,./年月日년월일-]+/)
    .filter(Boolean);

  const fromNow = DAYS_FROM_NOW.get(words.join(" "));
  if (fromNow !== undefined) {
    if (words.length === 0 && text.trim() !== "") return [];
    const { year, month, day } = DateTime.local({ zone }).plus({ days: fromNow });
    return [{ year, month, day }];
  }
  if (/^[.-]/.test(text)) return [];
  const numbers = words.filter((word) => /^(?:\d\d?|[12]\d{3})$/.test(word));
  const [name, ...otherWords] = words.filter((word) => !numbers.includes(word));
  if (numbers.length > 3 || otherWords.length > 0) return [];
  const [a = "", b = "", c = ""] = numbers;

  if (name !== undefined) {
    const month = monthNamed(name);
    if (!month || numbers.length > 2) return [];
    if (!b) return a.length === 4 ? [{ year: Number(a), month }] : [];
    return a.length === 4 ? dayOf(a, month, b) : dayOf(b, month, a);
  }
  if (a.length === 4) {
    if (c) return dayOf(a, b, c);
    // With a point or a comma, 2024.5 is a number.
    if (/[.,]/.test(text)) return [];
    return [b ? { year: Number(a), month: Number(b) } : { year: Number(a) }];
  }
  if (!c) return b.length === 4 && text.includes("/") ? [{ year: Number(b), month: Number(a) }] : [];
  if (order === "month-first") return dayOf(c, a, b);
  // Wherever dates are written with points, the day comes first.
  if (order === "day-first" || /\d\. ?\d+\./.test(text)) return dayOf(c, b, a);
  return [...dayOf(c, b, a), ...dayOf(c, a, b), ...(text.includes("-") ? dayOf(a, b, c) : [])];
}

/** A year of two digits is from 1969 to 2068, as in POSIX. */
function dayOf(yearText: string, month: string | number, day: string): Day[] {
  if (yearText.length === 1) return [];
  const year = Number(yearText);
  return [{ year: year + (year < 69 ? 2000 : year < 100 ? 1900 : 0), month: Number(month), day: Number(day) }];
}

/** The month whose name, in any of the known languages, starts with these three or more letters. */
function monthNamed(word: string): number | undefined {
  if (word.length < 3) return undefined;
  monthNames ??= MONTH_LOCALES.map((locale) => Info.months("long", { locale }).map((name) => name.toLowerCase()));
  const months = new Set(
    monthNames.flatMap((names) => names.flatMap((name, i) => (name.startsWith(word) ? i + 1 : []))),
  );
  return months.size === 1 ? [...months][0] : undefined;
}
