import { readFile } from "node:fs/promises";
import { z } from "zod";
import { codeOf, MasreadError } from "../errors.ts";
import type { ReplayResult, Score, Trial } from "./result.ts";

export interface Comparison {
  stages: Record<string, { before: Score; after: Score }>;
  /** The trials of both runs whose outcome differs. A `miss` of null is a right answer. */
  changed: (Pick<Trial, "question" | "anomaly" | "contamination"> &
    Record<"before" | "after", { answer: string | null; miss: string | null }>)[];
  /** The trials that only one of the runs has. */
  unmatched: number;
}

const Saved = z.object({
  stages: z.record(z.string(), z.object({ passed: z.number(), total: z.number() })),
  trials: z.array(
    z.object({
      question: z.string(),
      anomaly: z.string(),
      contamination: z.number(),
      answer: z.string().nullable(),
      miss: z.string().optional(),
    }),
  ),
});
export type SavedRun = z.infer<typeof Saved>;

export async function loadRun(path: string): Promise<SavedRun> {
  try {
    return Saved.parse(JSON.parse(await readFile(path, "utf8")));
  } catch (cause) {
    const problem = codeOf(cause) === "ENOENT" ? "does not exist" : "is no result that `masread replay --save` wrote";
    throw new MasreadError("INVALID_INPUT", `${path} ${problem}.`, { cause });
  }
}

export function compareRuns(before: SavedRun | ReplayResult, after: SavedRun | ReplayResult): Comparison {
  type Row = SavedRun["trials"][number];
  const keyOf = ({ question, anomaly, contamination }: Row): string =>
    JSON.stringify([question, anomaly, contamination]);
  const outcome = ({ answer, miss }: Row): Comparison["changed"][number]["before"] => ({ answer, miss: miss ?? null });
  const earlier = new Map<string, Row>(before.trials.map((trial) => [keyOf(trial), trial]));
  const pairs = after.trials.flatMap((trial) =>
    earlier.has(keyOf(trial)) ? [[earlier.get(keyOf(trial))!, trial] as const] : [],
  );
  const old: SavedRun["stages"] = before.stages;
  return {
    stages: Object.fromEntries(
      Object.entries(after.stages).flatMap(([stage, score]) =>
        old[stage] ? [[stage, { before: old[stage], after: score }]] : [],
      ),
    ),
    changed: pairs
      .filter(([a, b]) => a.miss !== b.miss)
      .map(([a, b]) => ({
        question: b.question,
        anomaly: b.anomaly,
        contamination: b.contamination,
        before: outcome(a),
        after: outcome(b),
      })),
    unmatched: before.trials.length + after.trials.length - 2 * pairs.length,
  };
}
