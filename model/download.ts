import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import { codeOf, MasreadError, messageOf } from "../errors.ts";
import type { CallOptions } from "../progress.ts";
import type { CatalogModel } from "./catalog.ts";

const REACH_TIMEOUT_MS = 20_000;

function hubEndpoint(): string {
  return (process.env["HF_ENDPOINT"] || "https://huggingface.co").replace(/\/*$/, "/");
}

/** The downloader retries a dead network 150 times, for some twelve minutes. One plain request fails at once. Returns the hub's URL. */
export async function requireHub(signal: AbortSignal | undefined): Promise<string> {
  const timeout = AbortSignal.timeout(REACH_TIMEOUT_MS);
  try {
    await fetch(hubEndpoint(), { method: "HEAD", signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]) });
    return hubEndpoint();
  } catch (cause) {
    signal?.throwIfAborted();
    // All that fetch says itself is "fetch failed".
    const why = codeOf((cause as Error).cause) ?? messageOf(cause);
    const advice = "Check the network, set HF_ENDPOINT to a mirror, or name a local GGUF file as the model.";
    throw new MasreadError("MODEL_UNAVAILABLE", `${hubEndpoint()} cannot be reached (${why}). ${advice}`, { cause });
  }
}

export async function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22, signal })) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** Brings a model's published files into `folder`, resuming where an earlier try stopped, and checks each hash. */
export async function downloadPublished(model: CatalogModel, folder: string, options: CallOptions): Promise<void> {
  const { signal, onProgress } = options;
  await requireHub(signal);
  const { createModelDownloader } = await import("node-llama-cpp");
  for (const [fileName, expected] of Object.entries(model.files)) {
    const downloader = await createModelDownloader({
      modelUri: `${hubEndpoint()}${model.repository}/resolve/main/${fileName}`,
      dirPath: folder,
      fileName,
      deleteTempFileOnCancel: false,
      onProgress: ({ downloadedSize: done, totalSize: total }) => {
        if (fileName === "model.safetensors")
          onProgress?.({ task: "Downloading the model", done, total, unit: "bytes" });
      },
    });
    const path = await downloader.download({ signal });
    signal?.throwIfAborted();
    if ((await hashFile(path, signal)) === expected) continue;
    await rm(path);
    throw new MasreadError("MODEL_UNAVAILABLE", `${model.repository}/${fileName} does not match its pinned hash.`);
  }
}

/** The file that an `hf:` URI names, if it is in `directory` already. */
export async function findUri(uri: string, directory: string): Promise<string | undefined> {
  const { resolveModelFile } = await import("node-llama-cpp");
  return resolveModelFile(uri, { directory, download: false, cli: false }).catch(() => undefined);
}

export async function downloadUri(uri: string, directory: string, options: CallOptions): Promise<string> {
  const { signal, onProgress } = options;
  await requireHub(signal);
  const { resolveModelFile } = await import("node-llama-cpp");
  const path = await resolveModelFile(uri, {
    directory,
    cli: false,
    signal,
    endpoints: { huggingFace: hubEndpoint() },
    deleteTempFileOnCancel: false,
    onProgress: ({ downloadedSize: done, totalSize: total }) =>
      onProgress?.({ task: "Downloading the model", done, total, unit: "bytes" }),
  });
  signal?.throwIfAborted();
  return path;
}
