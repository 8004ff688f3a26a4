/** What the exercise would show if its method did not matter. The controls run at the highest contamination. */
import { join } from "node:path";
import { openMemory } from "../memory/index.ts";
import type { FindingView, Memory } from "../memory/index.ts";
import type { CallOptions } from "../progress.ts";
import { clockOf } from "../store/index.ts";
import type { Exercise, Wording } from "./exercise.ts";
import type { Journal } from "./journal.ts";
import { says } from "./judge.ts";
import type { Log } from "./logs.ts";
import type { ReplayResult } from "./result.ts";
import { questionOn, windowOf } from "./targets.ts";
import type { Target } from "./targets.ts";

/** The rows around an anomaly that make one raw fragment. */
const RAW_ROWS = 100;

type Found = Target & { finding: FindingView };
type Outcome = { hit: boolean; other?: boolean };
type Check = (target: Found, wording: Wording, next: Found) => Promise<Outcome>;

interface Setting extends CallOptions {
  exercise: Exercise;
  journal: Journal;
  reader: Memory;
  logs: Log[];
}

/** A store in which each writer shared its rows instead of its finding. Routing needs no blocks, so it has none. */
async function rawStore({ journal, logs }: Setting, targets: Found[]): Promise<Memory> {
  const memory = await openMemory({ path: join(journal.folder, "raw"), meaning: false });
  const series = logs.flatMap((log) => log.series);
  const notes = targets.map(({ finding }) => {
    const { points } = series.find(({ name }) => name === finding.series)!;
    const from = Math.max(0, points.findIndex(({ time }) => time >= Date.parse(finding.time)) - RAW_ROWS / 2);
    return {
      ref: finding.id,
      text: points
        .slice(from, from + RAW_ROWS)
        .map(({ time, value }) => `${clockOf(time)},${value}`)
        .join("\n"),
    };
  });
  await memory.add(notes, { defer: true });
  return memory;
}

export async function runControls(setting: Setting, targets: Found[]): Promise<ReplayResult["controls"]> {
  const { exercise, journal, reader, signal, onProgress } = setting;
  const raw = await rawStore(setting, exercise.controls.includes("raw-log") ? targets : []);
  const checks: Record<Exercise["controls"][number], Check> = {
    "raw-log": async (target, wording) => ({
      hit: (await raw.recall(questionOn(target, wording))).notes.some(({ ref }) => ref === target.finding.id),
    }),
    "timestamp-only": async ({ finding }) => ({
      hit: (await reader.recall(`What happened at ${clockOf(Date.parse(finding.time))}?`)).notes.some(
        ({ id }) => id === finding.id,
      ),
    }),
    // Only the next finding has that time, so the colocated read of it alone is a read under its mask.
    "wrong-mask": async (target, wording, { finding: wrong }) => {
      const only = { since: wrong.time, until: wrong.time, read: "colocated", k: 1, signal } as const;
      const { answer, sources } = await reader.ask(questionOn(target, wording), only);
      return {
        hit: says(answer, target.finding, wording),
        other: sources[0]?.id === wrong.id && says(answer, wrong, wording),
      };
    },
    colocated: async (target, wording) => {
      const { answer } = await reader.ask(questionOn(target, wording), {
        ...windowOf(target),
        read: "colocated",
        signal,
      });
      return { hit: says(answer, target.finding, wording) };
    },
  };

  const results: ReplayResult["controls"] = {};
  try {
    for (const control of exercise.controls.filter((name) => name !== "wrong-mask" || targets.length > 1)) {
      const wordings = control === "timestamp-only" ? exercise.wordings.slice(0, 1) : exercise.wordings;
      const outcomes: Outcome[] = [];
      for (const [i, target] of targets.entries()) {
        for (const wording of wordings) {
          signal?.throwIfAborted();
          onProgress?.({
            task: `Control: ${control}`,
            done: outcomes.length,
            total: targets.length * wordings.length,
            unit: "questions",
          });
          outcomes.push(
            await journal.once([control, i, wording], () =>
              checks[control](target, wording, targets[(i + 1) % targets.length]!),
            ),
          );
        }
      }
      const other = control === "wrong-mask" && { other: outcomes.filter((outcome) => outcome.other).length };
      results[control] = { hits: outcomes.filter(({ hit }) => hit).length, total: outcomes.length, ...other };
    }
  } finally {
    await raw.close();
  }
  return results;
}
