/** Sets an exercise up on real replicas, a real relay and the real model, or finds its interrupted run again. */
import { createHash } from "node:crypto";
import { toMasreadError } from "../errors.ts";
import { canonicalModel, DEFAULT_MODEL, fetchModel } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import { loadExercise } from "./exercise.ts";
import type { ExerciseInput } from "./exercise.ts";
import { Journal } from "./journal.ts";
import { readLogs, withGenerated } from "./logs.ts";
import type { Log } from "./logs.ts";
import { Network } from "./network.ts";
import { play } from "./play.ts";
import type { ReplayResult } from "./result.ts";

export interface ReplayOptions extends CallOptions {
  /** These two come before the exercise's own. */
  model?: string;
  seed?: number;
}

async function replayInFolder(
  source: string | ExerciseInput | undefined,
  options: ReplayOptions,
): Promise<ReplayResult> {
  const loaded = await loadExercise(source);
  const model = canonicalModel(options.model ?? loaded.model ?? (process.env["MASREAD_MODEL"] || DEFAULT_MODEL));
  const exercise = { ...loaded, model, seed: options.seed ?? loaded.seed };
  const watch = { signal: options.signal, onProgress: options.onProgress };
  const given = await readLogs(exercise);
  const { name, fingerprint } = await fetchModel(model, watch);
  const journal = await Journal.open([
    exercise,
    fingerprint,
    given.map(({ series }) => series.map(({ points }) => hashOf(points))),
  ]);
  const network = new Network(journal.folder, exercise, watch);
  let result: ReplayResult | undefined;
  try {
    const logs = await withGenerated(given, exercise, journal.folder);
    const played = await network.using("reader", (reader) =>
      play({ exercise, logs, journal, network, reader, ...watch }),
    );
    return (result = { seed: exercise.seed, model: name, ...played });
  } finally {
    await network.close();
    await journal.close(result !== undefined);
  }
}

function hashOf(points: Log["series"][number]["points"]): string {
  const numbers = Float64Array.from(points.flatMap(({ time, value }) => [time, value]));
  return createHash("sha256").update(numbers).digest("hex");
}

/** Runs an exercise: a file, an object of the same shape, or without either the built-in one. It resumes if it was interrupted. */
export function replay(exercise?: string | ExerciseInput, options: ReplayOptions = {}): Promise<ReplayResult> {
  return replayInFolder(exercise, options).catch((error: unknown) => Promise.reject(toMasreadError(error)));
}
