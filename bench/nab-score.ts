/** The score of the Numenta Anomaly Benchmark (Lavin and Ahmad 2015), under its standard profile. */

/** The first and last row of a labelled anomaly. */
export type Window = readonly [first: number, last: number];

export interface Labels {
  rows: number;
  /** In order, and not overlapping. */
  windows: readonly Window[];
}

export interface Tally {
  /** From -1 for each missed window to 1 for each that is caught at its first row, less the false alarms' cost. */
  raw: number;
  windows: number;
  caught: number;
  falseAlarms: number;
}

const FALSE_ALARM_WEIGHT = 0.11;

/** The rows at the start in which a detector may learn. Nothing in them counts. */
function probationOf(rows: number): number {
  return Math.min(Math.floor(0.15 * rows), 750);
}

/** `position` is in window lengths from a window's end: -1 at its start, and above 0 after it. */
function scaledSigmoid(position: number): number {
  return position > 3 ? -1 : 2 / (1 + Math.exp(5 * position)) - 1;
}

/** Only the earliest detection in a window counts. One outside costs less if it comes soon after a window. */
export function tally({ rows, windows }: Labels, detections: Iterable<number>): Tally {
  const credits = new Map<Window, number>();
  let cost = 0;
  let falseAlarms = 0;
  for (const row of new Set(detections)) {
    if (row < probationOf(rows)) continue;
    const window = windows.findLast(([first]) => first <= row);
    if (window && row <= window[1]) {
      const credit = scaledSigmoid(-(window[1] - row + 1) / (window[1] - window[0] + 1)) / scaledSigmoid(-1);
      credits.set(window, Math.max(credit, credits.get(window) ?? 0));
    } else {
      falseAlarms++;
      cost -= FALSE_ALARM_WEIGHT * (window ? scaledSigmoid((row - window[1]) / (window[1] - window[0])) : -1);
    }
  }
  const raw = windows.reduce((sum, window) => sum + (credits.get(window) ?? -1), -cost);
  return { raw, windows: windows.length, caught: credits.size, falseAlarms };
}

export function sum(tallies: readonly Tally[]): Tally {
  const total = (key: keyof Tally): number => tallies.reduce((all, one) => all + one[key], 0);
  return { raw: total("raw"), windows: total("windows"), caught: total("caught"), falseAlarms: total("falseAlarms") };
}

/** 0 for no detections, and 100 for perfect ones. */
export function normalised({ raw, windows }: Pick<Tally, "raw" | "windows">): number {
  return (100 * (raw + windows)) / (2 * windows);
}
