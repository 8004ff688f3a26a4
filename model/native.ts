import type { Llama, LlamaModel } from "node-llama-cpp";
import { stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { MasreadError, messageOf } from "../errors.ts";
import { pinned } from "./catalog.ts";
import type { ModelFile } from "./locate.ts";
import { requireRoom, tooLittleMemory } from "./room.ts";

let backend: Promise<Llama> | undefined;
/** llama.cpp gives the reason for a failure only in its log. */
let lastComplaint = "";

const OUT_OF_MEMORY =
  /(cannot|failed to|unable to) allocate|bad_alloc|(insufficient|not enough|out of) (memory|V?RAM)/i;

/** One llama.cpp for the process, on a GPU if there is one. It never builds from source, and never prints. */
async function startBackend(): Promise<Llama> {
  const { getLlama, LlamaLogLevel } = await import("node-llama-cpp");
  const llama = await getLlama({
    build: "never",
    progressLogs: false,
    logLevel: LlamaLogLevel.error,
    logger: (_, message) => (lastComplaint = message.trim()),
  });
  // The default is at least four threads, and more threads than cores are many times slower.
  llama.maxThreads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  return llama;
}

export function sharedBackend(): Promise<Llama> {
  return (backend ??= startBackend().catch((cause: unknown) => {
    backend = undefined;
    const why = `llama.cpp does not load on this ${process.platform} ${process.arch} (${messageOf(cause)}).`;
    const advice =
      "Install masread again without --omit=optional, or compile one: `npx node-llama-cpp source download`.";
    throw new MasreadError("MODEL_UNAVAILABLE", `${why} ${advice}`, { cause });
  }));
}

/** A block stands for its text only if every layer keeps a cell for every token. */
async function requireFullAttention({ name, path }: ModelFile, llama: Llama): Promise<void> {
  const { GgufInsights, readGgufFileInfo } = await import("node-llama-cpp");
  const info = await readGgufFileInfo(path, { sourceType: "filesystem", logWarnings: false });
  const { isHybrid, isRecurrent, swaSize } = await GgufInsights.from(info, llama);
  const kind = isHybrid ? "hybrid" : isRecurrent ? "recurrent" : swaSize ? "sliding-window" : undefined;
  if (!kind) return;
  const what = `${name} is a ${kind} model (${info.metadata.general.architecture})`;
  throw new MasreadError(
    "MODEL_UNSUPPORTED",
    `${what}, whose cache cannot be cut into blocks. Use one with full attention.`,
  );
}

/** Runs `work` on a file that is known to be a model we can use, and names the file in any failure. */
async function withUsable<Result>(file: ModelFile, work: (llama: Llama) => Promise<Result>): Promise<Result> {
  lastComplaint = "";
  try {
    const llama = await sharedBackend();
    if (!pinned(file.name)) await requireFullAttention(file, llama);
    return await work(llama);
  } catch (cause) {
    if (cause instanceof MasreadError) throw cause;
    const reason = `${messageOf(cause)} ${lastComplaint}`.trim();
    if (OUT_OF_MEMORY.test(reason)) throw tooLittleMemory(`${file.name} could not be loaded (${reason})`, cause);
    throw new MasreadError("MODEL_UNAVAILABLE", `Cannot load the model ${file.path}: ${reason}`, { cause });
  }
}

export function checkWeights(file: ModelFile): Promise<void> {
  return withUsable(file, async () => {});
}

export function loadWeights(file: ModelFile): Promise<LlamaModel> {
  return withUsable(file, async (llama) => {
    if (!llama.gpu) requireRoom(file.name, (await stat(file.path)).size);
    return llama.loadModel({ modelPath: file.path });
  });
}
