export { detect, DETECTORS } from "./detect/index.ts";
export type { DetectorName, Point } from "./detect/index.ts";
export { readSeries, SeriesSettings } from "./read/index.ts";
export type { Reading, ReadOptions, Series } from "./read/index.ts";
export { senseInputs } from "./sense.ts";
export type { SenseOptions, SeriesEvent } from "./sense.ts";
