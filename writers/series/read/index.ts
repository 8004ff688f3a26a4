import type { Point } from "../detect/index.ts";
import type { ReadOptions } from "./options.ts";
import { pour } from "./pour.ts";
import { nameOf, type SeriesInput } from "./source.ts";

export type { Reading, ReadOptions, Skipped } from "./options.ts";
export { pour } from "./pour.ts";
export { nameOf, type SeriesInput } from "./source.ts";

export interface Series {
  name: string;
  file: string;
  /** In time order. */
  points: Point[];
}

/** Every series of an input by its name, whole and in memory. */
export async function readSeries(input: SeriesInput, options: ReadOptions = {}): Promise<Series[]> {
  const all: Series[] = [];
  const batches = pour<Series>(input, options, (name, emit) => {
    const points: Point[] = [];
    return { push: (point) => points.push(point), end: () => emit({ name, file: nameOf(input), points }) };
  });
  for await (const batch of batches) all.push(...batch);
  return all.sort((a, b) => (a.name < b.name ? -1 : 1));
}
