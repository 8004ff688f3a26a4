import { SERIES_LIMITS } from "../../../limits.ts";
import { type Input, nameOf, pastLimit } from "../../table/index.ts";
import type { Point } from "../detect/index.ts";
import type { ReadOptions } from "./options.ts";
import { pour } from "./pour.ts";

export { type Reading, type ReadOptions, SeriesSettings } from "./options.ts";
export { pour } from "./pour.ts";

export interface Series {
  name: string;
  file: string;
  /** In time order. */
  points: Point[];
}

/** Every series of an input by its name, whole and in memory. */
export async function readSeries(input: Input, options: ReadOptions = {}): Promise<Series[]> {
  const file = nameOf(input);
  const all: Series[] = [];
  let held = 0;
  const batches = pour<Series>(input, options, (name, emit) => {
    const points: Point[] = [];
    const push = (point: Point): void => {
      points.push(point);
      if (++held <= SERIES_LIMITS.heldPoints) return;
      throw pastLimit(
        file,
        undefined,
        SERIES_LIMITS.heldPoints,
        "points to replay. Take a shorter stretch of the log.",
      );
    };
    return { push, end: () => emit({ name, file, points }) };
  });
  for await (const batch of batches) all.push(...batch);
  return all.sort((a, b) => (a.name < b.name ? -1 : 1));
}
