/** The text of a finding. Writers make it, and the reader parses it again from what it recovers under a mask. */

export interface FindingFacts {
  /** "spike", "drop", "rise in level" and so on. */
  kind: string;
  start: number;
  end: number;
  time: number;
  value: number;
  usual: number;
}

/** Every finding is tagged by this word, and few other notes are. */
export const FINDING_MARK = "anomalous";

/** With the series' name, these words are all that a finding is tagged by. */
export const ANY_KIND = `anomaly, finding, ${FINDING_MARK}, outlier, unusual, abnormal`;

export const DESCRIPTORS = {
  spike: "spike, surge, jump",
  drop: "drop, dip",
  "rise in level": "shift, rise, increase, jump",
  "fall in level": "shift, fall, decrease, drop",
  "flat line": "flat, flatline, stuck, frozen",
  "broken pattern": "broken, pattern, seasonal",
};

const NUMBER = String.raw`(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)`;
const TIME = String.raw`(\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d(?:\.\d+)?)?)`;

/** In UTC, and no longer than it must be, since each digit is a token. */
export function clockOf(time: number): string {
  return new Date(time)
    .toISOString()
    .replace("T", " ")
    .replace(/(?:(?::00)?\.000)?Z$/, "");
}

export function findingText({ kind, start, end, time, value, usual }: FindingFacts): string {
  const span = start === end ? "started and ended then" : `started at ${clockOf(start)} and ended at ${clockOf(end)}`;
  // The usual level is an estimate. It gets the digits that tell it from the peak, and two more.
  const scale = Math.abs(usual / (value - usual));
  const digits = Number.isFinite(scale) ? Math.min(15, 3 + Math.max(0, Math.floor(Math.log10(scale)))) : 15;
  const level = Number(usual.toPrecision(digits));
  // The words that people ask with stand next to the value. Without them a small model often gives the usual level.
  return [
    `The usual level is ${level}.`,
    `On ${clockOf(time)} UTC there was an anomaly, a ${kind}, which ${span}.`,
    `This unusual reading, an outlier, reached a peak value of ${value}.`,
  ].join(" ");
}

/** What comparing findings takes. Undefined if the text does not hold it. */
export function parseFinding(text: string): (Pick<FindingFacts, "value" | "usual"> & { duration: number }) | undefined {
  const value = new RegExp(`peak value of ${NUMBER}`, "i").exec(text)?.[1];
  const usual = new RegExp(`usual level is ${NUMBER}`, "i").exec(text)?.[1];
  const [, start, end] = new RegExp(`started at ${TIME} and ended at ${TIME}`, "i").exec(text) ?? [];
  if (!value || !usual) return undefined;
  const instant = (clock: string): number => Date.parse(`${clock.replace(" ", "T")}Z`);
  return { value: Number(value), usual: Number(usual), duration: start && end ? instant(end) - instant(start) : 0 };
}
