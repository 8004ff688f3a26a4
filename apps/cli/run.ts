/** What every command does around its one call of the library. */
import type { Command } from "commander";
import { openMemory } from "../../memory/index.ts";
import type { Memory } from "../../memory/index.ts";
import type { CallOptions } from "../../progress.ts";
import { say, show } from "./output.ts";
import { ProgressBars } from "./progress.ts";

/** `note` prints a message without tearing a progress bar. */
export type Watched<Result> = (watch: Required<CallOptions>, note: (message: string) => void) => Promise<Result>;

/** Shows progress. The first Ctrl-C stops at the next safe point, and a second one stops at once. */
export async function watched<Result>(work: Watched<Result>): Promise<Result> {
  const bars = new ProgressBars();
  const controller = new AbortController();
  const abort = (): void => (controller.signal.aborted ? process.exit(130) : controller.abort());
  process.on("SIGINT", abort).on("SIGTERM", abort);
  try {
    return await work({ signal: controller.signal, onProgress: bars.update }, (message) => {
      bars.stop();
      say(message);
    });
  } finally {
    bars.stop();
    process.off("SIGINT", abort).off("SIGTERM", abort);
  }
}

export async function run<Result>(
  command: Command,
  call: (memory: Memory, ...rest: Parameters<Watched<Result>>) => Promise<Result>,
  /** Absent when the command has printed as it went. */
  render?: (result: Result) => string[],
): Promise<Result> {
  const { store, json, model } = command.optsWithGlobals<{ store?: string; json?: boolean; model?: string }>();
  const memory = await openMemory({ path: store, model, create: false });
  const existed = memory.exists;
  const result = await watched((watch, note) => call(memory, watch, note)).finally(() => memory.close());
  if (!existed && memory.exists) say(`Created a store at ${memory.path}`);
  if (render) show(result, json, render);
  return result;
}
