import { relative, resolve, sep } from "node:path";
import { toMasreadError } from "../errors.ts";
import { detect, readSeries, SeriesSettings, toYaml } from "../writers/index.ts";
import type { SenseOptions } from "../writers/index.ts";
import { CONTROLS, DEFAULT_WORDINGS } from "./exercise.ts";

const PREFACE = `# The anomalies below are only what the detector found. Correct them to what really happened, or the writer
# stage can never fail. Each has a \`time\`, or \`from\` and \`to\`, and may have the \`value\` of its peak.
`;

export interface DraftOptions extends Pick<
  SenseOptions,
  Exclude<keyof typeof SeriesSettings.shape, "series"> | "detector" | "signal"
> {
  /** The folder that the exercise will be saved in. By default, the current one. */
  folder?: string;
}

/** The YAML of an exercise over the user's own series. */
export async function draftExercise(files: string[], options: DraftOptions = {}): Promise<string> {
  const { folder = "", detector = "streaming" } = options;
  const iso = (ms: number): string => new Date(ms).toISOString();
  try {
    const logs = [];
    for (const file of files) {
      const anomalies = (await readSeries(file, options)).flatMap(({ name: series, points }) =>
        detect(points, detector).map((found) => ({
          series,
          from: iso(found.start),
          to: iso(found.end),
          value: found.value,
        })),
      );
      logs.push({
        file: relative(resolve(folder), resolve(file)).split(sep).join("/"),
        ...SeriesSettings.parse(options),
        anomalies,
      });
    }
    const delivery = { order: "shuffled", repeat: 0, interrupt: 0, lose: 0 };
    return (
      PREFACE +
      (await toYaml({
        seed: 1,
        detector,
        logs,
        writers: 2,
        contamination: [0, 20],
        wordings: DEFAULT_WORDINGS,
        delivery,
        controls: CONTROLS,
      }))
    );
  } catch (error) {
    throw toMasreadError(error);
  }
}
