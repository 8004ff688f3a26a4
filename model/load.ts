import { isAbsolute } from "node:path";
import type { CallOptions } from "../progress.ts";
import { EMBEDDER } from "./catalog.ts";
import type { Embedder } from "./embedder.ts";
import type { Engine } from "./engine.ts";
import { fetchModel } from "./locate.ts";
import { checkWeights, sharedBackend } from "./native.ts";

/** Fetches a model if need be, and loads it. Nothing heavy is imported before this call. */
export async function loadEngine(model: string, options: CallOptions = {}): Promise<Engine> {
  const file = await fetchModel(model, options);
  const { Engine } = await import("./engine.ts");
  return Engine.load(file);
}

let embedder: Promise<Embedder> | undefined;

/** Fetches the embedder if need be. It is small, so one serves the whole process and stays loaded. */
export async function loadEmbedder(options: CallOptions = {}): Promise<Embedder> {
  const file = await fetchModel(EMBEDDER.name, options);
  const { Embedder } = await import("./embedder.ts");
  return (embedder ??= Embedder.load(file).catch((error: unknown) => {
    embedder = undefined;
    throw error;
  }));
}

/** Refuses a local file that is missing or unusable. Other models are checked when they are first fetched. */
export async function checkModel(model: string): Promise<void> {
  if (isAbsolute(model)) await checkWeights(await fetchModel(model));
}

export async function describeBackend(): Promise<{ gpu: string | false; threads: number }> {
  const { gpu, maxThreads } = await sharedBackend();
  return { gpu, threads: maxThreads };
}
