/** Whether a model fits in memory. Past a container's limit the system kills a process without a word, so it is asked first. */
import { readFileSync } from "node:fs";
import { totalmem } from "node:os";
import prettyBytes from "pretty-bytes";
import { MasreadError } from "../errors.ts";

/** What Node, llama.cpp and the smallest context take besides the weights, at the least. */
const OVERHEAD_BYTES = 200e6;

const ADVICE = "Free some, raise the limit, or choose a smaller model with --model.";

/** What `ulimit -d` and `ulimit -v` leave. Much of the address space is reserved and never used, which counts too. */
function ulimit(): number {
  if (process.platform !== "linux") return Infinity;
  const own = ["limits", "status"].map((name) => readFileSync(`/proc/self/${name}`, "latin1")).join("");
  const figure = (name: string): number => Number(new RegExp(`^${name}\\s+(\\d+)`, "m").exec(own)?.[1] ?? Infinity);
  const reserved = 1024 * figure("VmSize:") - process.memoryUsage.rss();
  return Math.min(figure("Max data size"), figure("Max address space") - reserved);
}

/** The least that a model with weights of this size runs in on the CPU, and the most that this process could get. */
export function roomFor(weightBytes: number): { needed: number; limit: number } {
  return {
    needed: weightBytes + OVERHEAD_BYTES,
    limit: Math.min(totalmem(), process.constrainedMemory() || Infinity, ulimit()),
  };
}

/** What is free now is no ground to refuse: systems count their caches as used, and give them up when asked. */
export function requireRoom(name: string, weightBytes: number): void {
  const { needed, limit } = roomFor(weightBytes);
  if (needed <= limit) return;
  throw tooLittleMemory(`${name} needs at least ${prettyBytes(needed)}, and the limit is ${prettyBytes(limit)}`);
}

export function tooLittleMemory(detail: string, cause?: unknown): MasreadError {
  return new MasreadError("MODEL_UNAVAILABLE", `There is too little memory: ${detail}. ${ADVICE}`, { cause });
}
