import { isAbsolute } from "node:path";
import type { CallOptions } from "../progress.ts";
import type { Engine } from "./engine.ts";
import { fetchModel } from "./locate.ts";
import { checkWeights } from "./native.ts";

/** Fetches a model if need be, and loads it. Nothing heavy is imported before this call. */
export async function loadEngine(model: string, options: CallOptions = {}): Promise<Engine> {
  const file = await fetchModel(model, options);
  const { Engine } = await import("./engine.ts");
  return Engine.load(file);
}

/** Refuses a local file that is missing or unusable. Other models are checked when they are first fetched. */
export async function checkModel(model: string): Promise<void> {
  if (isAbsolute(model)) await checkWeights(await fetchModel(model));
}
