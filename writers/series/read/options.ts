import type { CallOptions } from "../../../progress.ts";

export type DateOrder = "day-first" | "month-first";
export type DecimalMark = "point" | "comma";

export interface ReadOptions extends CallOptions {
  /** The field that holds the time. Default: found from the first rows. A date and a time of day are joined. */
  time?: string;
  /** The fields to watch, each a series. Default: every field of numbers that is not an id. */
  value?: readonly string[];
  /**
   * The fields that tell series apart. Default: those named like `host`, `sensor` or `metric`, and any that tells rows
   * of the same time apart. An empty list reads all rows as one source.
   */
  by?: readonly string[];
  /** The IANA zone of times that name none. Default: UTC, so that every replica reads a file alike. */
  tz?: string;
  /** How to read 01/02/2024. Default: as the column's other dates show. */
  dateOrder?: DateOrder;
  /** How to read 1,234 and 1.234. Default: as the other numbers show. */
  decimal?: DecimalMark;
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
