/** The dates and times that a question names, as ranges of time buckets: 2015-05, 2015-05-18, 2015-05-18T14, 2015-05-18T14:05. */
import type { ParsedComponents } from "chrono-node";
import type { Wording } from "../wording.ts";

export const UNITS = { month: 7, day: 10, hour: 13, minute: 16 } as const;
export type Unit = keyof typeof UNITS;

/** Both ends are included, and each is the start of a bucket's name. */
export interface Period {
  from: string;
  to: string;
  /** Where the question names it. */
  at: number;
}

const MONTHS = "January February March April May June July August September October November December".split(" ");

/** Words that narrow a question in time, in ways that no bucket answers. */
const VAGUE =
  /\b(onwards?|up to|by (?=\d)|on(?=\W*$)|before|after(?! (?:all|these))|since|until|till|week|weeks|weekend|weekday|morning|afternoon|evening|night|noon|quarter|year|(mon|tues|wednes|thurs|fri|satur|sun)day)s?\b/gi;

export function labelOf(bucket: string): string {
  const [, year, month, day, hour, minute] = /^(\d+)-(\d\d)(?:-(\d\d))?(?:T(\d\d))?(?::(\d\d))?$/.exec(bucket) ?? [];
  if (!year) return bucket;
  const date = [day && Number(day), MONTHS[Number(month) - 1], year].filter(Boolean).join(" ");
  return hour ? `${date} at ${hour}:${minute ?? "00"}` : date;
}

export function covers({ from, to }: Period, bucket: string): boolean {
  return bucket.slice(0, from.length) >= from && bucket.slice(0, to.length) <= to;
}

/** Without a year, the latest that has such a bucket. Without a date, the only day that there is. */
function bucketOf(time: ParsedComponents, buckets: string[], unit: Unit): string | undefined {
  const part = (name: Unit, before: string): string => `${before}${String(time.get(name)).padStart(2, "0")}`;
  const onTheHour = time.get("minute") === 0 && (unit !== "minute" || !time.isCertain("minute"));
  const clock = time.isCertain("hour") ? part("hour", "T") + (onTheHour ? "" : part("minute", ":")) : "";
  if (!time.isCertain("month")) {
    const days = new Set(buckets.map((bucket) => bucket.slice(0, UNITS.day)));
    return clock && days.size === 1 && !time.isCertain("weekday") ? [...days][0] + clock : undefined;
  }
  if (clock && !time.isCertain("day")) return undefined;
  const date = part("month", "-") + (time.isCertain("day") ? part("day", "-") + clock : "");
  const latest = buckets.findLast((bucket) => bucket.startsWith(date, 4)) ?? buckets.at(-1);
  return `${time.isCertain("year") ? time.get("year") : latest?.slice(0, 4)}${date}`;
}

/**
 * "Between 17 and 19 May" is a range, and "18 and 19 May" two days that share their month. The parser would
 * take "from 17" for five in the afternoon.
 */
function spelledOut(text: string, buckets: string[]): string {
  const month = `(?:${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")})\\b`;
  const day = String.raw`\b\d{1,2}(?:st|nd|rd|th)?\b`;
  const joint = String.raw`(?:,? (?:and|or|to|than(?: on)?) |, )(?:the )?`;
  const months = new Set(buckets.map((bucket) => bucket.slice(0, UNITS.month)));
  const onlyMonth =
    months.size === 1 && !new RegExp(`\\b${month}`, "i").test(text) ? labelOf([...months][0]!) : undefined;
  return (onlyMonth ? text.replace(/\b\d{1,2}(?:st|nd|rd|th)\b/g, `$& ${onlyMonth}`) : text)
    .replace(new RegExp(`${day}(?=(?:${joint}${day})+ (?:of )?(${month}))`, "gi"), "$& $1")
    .replace(
      new RegExp(`(?<=(${month}) ${day}(?:${joint}${day})*${joint})${day}(?! (?:of )?${month}|:)`, "gi"),
      "$1 $&",
    )
    .replace(
      /(?<!(?:difference|overlap|common|shared)\b.*)\bbetween ((?:(?! and ).){1,30}\d(?:(?! and ).){0,20}) and /gi,
      "$1 to ",
    )
    .replace(new RegExp(`\\b(?:from|at) (?=${day} (?:of )?${month})`, "gi"), "");
}

/** Undefined when the question names a time that these buckets cannot give. */
export async function periodsIn(
  wording: Wording,
  buckets: string[],
  unit: Unit,
  zone: string,
): Promise<Period[] | undefined> {
  const { casual } = await import("chrono-node/en");
  const { DateTime } = await import("luxon");
  if (wording.text.match(VAGUE)) return undefined;
  const text = spelledOut(wording.text, buckets);
  const results = casual.parse(text, { instant: new Date(), timezone: DateTime.now().setZone(zone).offset });
  const periods: Period[] = [];
  for (const { start, end, text: named } of results) {
    const ends = [start, end ?? start];
    const [from, last] = ends.map((time) => bucketOf(time, buckets, unit));
    const offset = DateTime.fromJSDate(start.date(), { zone }).offset;
    const elsewhere = ends.some(
      (time) => time.isCertain("hour") && time.isCertain("timezoneOffset") && time.get("timezoneOffset") !== offset,
    );
    if (
      !from ||
      !last ||
      elsewhere ||
      Math.max(from.length, last.length) > UNITS[unit] ||
      /\b(ago|last \d|past)\b/i.test(named)
    )
      return undefined;
    // "From 14:00 to 15:00" ends as the second hour begins.
    const to = end?.isCertain("hour") ? buckets.findLast((bucket) => bucket < last)?.slice(0, last.length) : last;
    if (!to) return undefined;
    if (end) wording.take("between");
    const places = named.split(/\s+/).map((word) => ({ word, at: wording.take(word) }));
    periods.push({
      from,
      to,
      at: (places.find(({ word, at }) => at !== undefined && /\d/.test(word)) ?? places.at(-1)!).at ?? 0,
    });
  }
  return periods;
}
