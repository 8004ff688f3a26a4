/** From a model's name to a GGUF file on this machine, and the hash of its weights. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, stat } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import { MasreadError, toMasreadError } from "../errors.ts";
import { lockPath } from "../lock.ts";
import { move } from "../paths.ts";
import type { CallOptions } from "../progress.ts";
import { cacheFolder, pinned } from "./catalog.ts";
import type { CatalogModel } from "./catalog.ts";
import { downloadPublished, downloadUri, findUri, hashFile } from "./download.ts";
import { importModel } from "./import/index.ts";
import { keep } from "./keep.ts";
import { fingerprintOf } from "./recipe.ts";

export interface ModelFile {
  /** For people. It holds no folder names, because it replicates. */
  name: string;
  path: string;
  /** Equal fingerprints mean that blocks are interchangeable. */
  fingerprint: string;
}

const modelsFolder = (): string => join(cacheFolder(), "models");
const importedPath = (name: string, { gguf }: CatalogModel): string =>
  join(modelsFolder(), `${name}-${gguf.slice(0, 8)}.gguf`);

/** The fingerprint of a catalog model, which is known without the model. */
export function catalogFingerprint(model: string): string | undefined {
  const entry = pinned(model);
  return entry && fingerprintOf(entry.gguf);
}

/** The model, if it is on this machine. `model` is in canonical form. */
export async function findModel(model: string): Promise<ModelFile | undefined> {
  const entry = pinned(model);
  const path = entry ? importedPath(model, entry) : isAbsolute(model) ? model : await findUri(model, modelsFolder());
  if (!path || !existsSync(path)) return undefined;
  const name = isAbsolute(model) ? basename(model) : model;
  return { name, path, fingerprint: fingerprintOf(entry?.gguf ?? (await hashWeights(path))) };
}

/** The model, which is downloaded and imported first if need be. */
export async function fetchModel(model: string, options: CallOptions = {}): Promise<ModelFile> {
  try {
    const present = await findModel(model);
    if (present) return present;
    if (isAbsolute(model)) throw new MasreadError("MODEL_UNAVAILABLE", `There is no model file at ${model}.`);
    await exclusively(model, options, async () => {
      if (await findModel(model)) return;
      const entry = pinned(model);
      await (entry ? install(model, entry, options) : downloadUri(model, modelsFolder(), options));
    });
    return (await findModel(model))!;
  } catch (cause) {
    const error = toMasreadError(cause);
    if (error.code !== "FAILED") throw error;
    throw new MasreadError("MODEL_UNAVAILABLE", `Cannot get the model ${model}: ${error.message}`, { cause });
  }
}

/** The file gets its final name only once it is whole, durable and equal to the pinned hash. */
async function install(name: string, entry: CatalogModel, options: CallOptions): Promise<void> {
  const workshop = join(modelsFolder(), `${name}.partial`);
  const imported = join(workshop, "imported.gguf");
  await downloadPublished(entry, workshop, options);
  const hash = await importModel({ name, folder: workshop, weights: entry.weights }, imported, options);
  if (hash !== entry.gguf) {
    throw new MasreadError("MODEL_UNAVAILABLE", `Importing ${name} gave the hash ${hash}, not the pinned one.`);
  }
  move(imported, importedPath(name, entry));
  await rm(workshop, { recursive: true });
}

const shortHash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

/** One process fetches a model while the others wait. Every result is checked, so a lost lock does no harm. */
async function exclusively(
  model: string,
  { signal, onProgress }: CallOptions,
  work: () => Promise<void>,
): Promise<void> {
  await mkdir(modelsFolder(), { recursive: true });
  const onWait = (): void =>
    onProgress?.({ task: "Waiting for another process to fetch the model", done: 0, unit: "bytes" });
  const release = await lockPath(join(modelsFolder(), shortHash(model)), { signal, onWait });
  await work().finally(release);
}

/** Covers every part of a split GGUF. Hashing takes seconds, so the result is kept until the file changes. */
async function hashWeights(path: string): Promise<string> {
  const split = /^(.*-)\d{5}(-of-(\d{5})\.gguf)$/.exec(path);
  const part = (_: unknown, i: number): string => `${split![1]}${String(i + 1).padStart(5, "0")}${split![2]}`;
  const hashes: string[] = [];
  for (const file of split ? Array.from({ length: Number(split[3]) }, part) : [path]) {
    const { size, mtimeMs, ctimeMs, ino } = await stat(file);
    const memo = join(cacheFolder(), "hashes", shortHash(JSON.stringify([file, size, mtimeMs, ctimeMs, ino])));
    let hash = await readFile(memo, "utf8").catch(() => "");
    if (hash.length !== 64) await keep(memo, (hash = await hashFile(file)));
    hashes.push(hash);
  }
  return hashes.length === 1 ? hashes[0]! : shortHash(hashes.join());
}
