import { type Input, nameOf } from "../table/index.ts";
import { type Anomaly, createDetector, type DetectorName } from "./detect/index.ts";
import { pour, type ReadOptions } from "./read/index.ts";

export interface SenseOptions extends ReadOptions {
  /** Default: `streaming`. */
  detector?: DetectorName;
}

export interface SeriesEvent extends Anomaly {
  series: string;
  /** The path as it was given, or the stream's name. */
  file: string;
}

/**
 * The events in each input. A stream's come as they close, and its flat lines also once before, as open.
 * A file's come once each, by their start, when it has been read: its last row may still turn out to belong first.
 */
export async function* senseInputs(inputs: readonly Input[], options: SenseOptions = {}): AsyncGenerator<SeriesEvent> {
  for (const input of inputs) {
    const file = nameOf(input);
    const batches = pour<SeriesEvent>(input, options, (series, emit) =>
      createDetector(options.detector ?? "streaming", (anomaly) => emit({ series, ...anomaly, file })),
    );
    for await (const events of batches) {
      const newest = new Map(events.map((event) => [`${event.start} ${event.series}`, event]));
      yield* [...newest.values()].sort((a, b) => a.start - b.start || (a.series < b.series ? -1 : 1));
    }
  }
}
