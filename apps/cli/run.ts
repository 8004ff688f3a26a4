/** What every command does around its one call of the library. */
import { InvalidArgumentError } from "commander";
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

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

export function byteCount(text: string): number {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?) ?([kmgt]|(?=b))b?$/i.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("Give a size with its unit, such as 500MB or 20GB.");
  return Math.round(Number(amount) * 1000 ** ["", "k", "m", "g", "t"].indexOf(prefix!.toLowerCase()));
}

/** In milliseconds. */
export function duration(text: string): number {
  const units: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)$/i.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("Give a time with its unit, such as 30s, 10m or 2h.");
  return Math.round(Number(amount) * units[unit!.toLowerCase()]!);
}

/** For an option that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function fileOrStdin(path: string): string | AsyncIterable<Uint8Array> {
  return path === "-" ? process.stdin : path;
}

export function withFilters(command: Command): Command {
  return command
    .option("--scope <name>", "only notes in exactly this scope")
    .option("--writer <name>", "only notes by this writer")
    .option("--since <time>", 'only notes from this time on, such as 2025-03-01 or "2 hours ago"')
    .option("--until <time>", "only notes up to this time");
}

export function withModel(command: Command): Command {
  return command.option("--model <model>", "use this model instead of the store's; a new store keeps it");
}
