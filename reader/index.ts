export { ask } from "./ask.ts";
export { routeNotes } from "./route.ts";
export type { ReaderParts } from "./reads.ts";
export { READ_MODES } from "./trace.ts";
export type { ReadMode, Step, Trace } from "./trace.ts";
export type { Readout } from "./readouts/index.ts";
