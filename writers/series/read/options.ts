import { z } from "zod";
import type { CallOptions } from "../../../progress.ts";
import { DECIMAL_MARKS, type NotationOptions } from "../../table/index.ts";
import { DATE_ORDERS } from "../../time.ts";

export interface ReadOptions extends CallOptions, NotationOptions {
  /** The field that holds the time. Default: found from the first rows. A date and a time of day are joined. */
  time?: string;
  /** The fields to watch, each a series. Default: every field of numbers that is not an id. */
  value?: readonly string[];
  /**
   * The fields that tell series apart. Default: those named like `host`, `sensor` or `metric`, and any that tells rows
   * of the same time apart. An empty list reads all rows as one source.
   */
  by?: readonly string[];
  /** The zone of times that name none. Default: UTC, so that every replica reads a file alike. */
  tz?: string;
  /** Starts the name of every series. Default: the file's name, where neither `by` nor the field gives one. */
  series?: string;
  /** Called for each input once it has been read. */
  onRead?: (reading: Reading) => void;
}

/** What was made of one input. */
export interface Reading {
  file: string;
  /** The fields that were used. */
  time: string[];
  by: string[];
  rows: number;
  /** The first time, as the input spells it. */
  start?: string;
  /** `first` is the time of its first point. */
  series: { name: string; points: number; first?: number }[];
  skipped: Skipped[];
}

export interface Skipped {
  reason: string;
  /** Rows for a line or a time that cannot be read, and otherwise values. */
  count: number;
  /** The first of them, where that is known. */
  line?: number;
}

const Fields = z.union([z.string().transform((field) => [field]), z.array(z.string())]);

/** How to read a series, as a caller or an exercise gives it. */
export const SeriesSettings = z
  .object({
    series: z.string(),
    time: z.string(),
    value: Fields,
    by: Fields,
    tz: z.string(),
    dateOrder: z.enum(DATE_ORDERS),
    decimal: z.enum(DECIMAL_MARKS),
  })
  .partial();
