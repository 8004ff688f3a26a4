import { Info } from "luxon";
import { remembering } from "../table/index.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** A bucket's name is this much of the local time in ISO form. It stays the same for at least `span`. */
const UNITS = {
  month: { length: 7, span: 24 * HOUR },
  day: { length: 10, span: 24 * HOUR },
  hour: { length: 13, span: HOUR },
  minute: { length: 16, span: MINUTE },
} as const;

export type BucketUnit = keyof typeof UNITS;

export function isBucketUnit(text: string): text is BucketUnit {
  return Object.hasOwn(UNITS, text);
}

/** Names buckets by the local clock, so the hour that comes twice when clocks go back is one bucket. */
export function bucketNamer(unit: BucketUnit, zoneName: string): (time: number) => string {
  const zone = Info.normalizeZone(zoneName);
  const { length, span } = UNITS[unit];
  const steadyOffset = remembering((hour: number) => {
    const offset = zone.offset(hour * HOUR);
    return offset === zone.offset((hour + 1) * HOUR - 1) ? offset : null;
  });
  const name = remembering((index: number) => new Date(index * span).toISOString().slice(0, length));
  return (time) => {
    const offset = steadyOffset(Math.floor(time / HOUR)) ?? zone.offset(time);
    return name(Math.floor((time + offset * MINUTE) / span));
  };
}
