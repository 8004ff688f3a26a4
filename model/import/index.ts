/** Turns a model that is published as safetensors into a GGUF file, a few rows at a time. */
import { createHash } from "node:crypto";
import { open, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { CallOptions } from "../../progress.ts";
import { convertBert } from "./bert.ts";
import { convertLlama } from "./llama.ts";
import { listTensors } from "./safetensors.ts";
import type { WeightType } from "./weights.ts";

/** Writes `target` durably, and returns its SHA-256. */
export async function importModel(
  { name, folder, weights }: { name: string; folder: string; weights: WeightType },
  target: string,
  { signal, onProgress }: CallOptions,
): Promise<string> {
  const { ggufBytes, tensorBytes } = await import("./gguf.ts");
  const json = async <Shape>(file: string): Promise<Shape> => JSON.parse(await readFile(join(folder, file), "utf8"));
  const convert =
    (await json<{ model_type?: string }>("config.json")).model_type === "bert" ? convertBert : convertLlama;
  const hash = createHash("sha256");
  const file = await open(join(folder, "model.safetensors"));
  try {
    const { metadata, tensors } = await convert({ name, weights, file, json, tensors: await listTensors(file) });
    const total = tensors.reduce((sum, tensor) => sum + tensorBytes(tensor), 0);
    async function* watched(): AsyncGenerator<Uint8Array> {
      let done = 0;
      for await (const bytes of ggufBytes(metadata, tensors)) {
        hash.update(bytes);
        done = Math.min(total, done + bytes.length);
        onProgress?.({ task: "Importing the model", done, total, unit: "bytes" });
        yield bytes;
      }
    }
    await writeFile(target, watched(), { signal, flush: true });
  } finally {
    await file.close();
  }
  return hash.digest("hex");
}
