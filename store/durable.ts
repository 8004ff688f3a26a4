import { randomUUID } from "node:crypto";
import { closeSync, createWriteStream, fsyncSync, openSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { codeOf, MasreadError } from "../errors.ts";
import { move } from "../paths.ts";

/** Makes a rename into `folder` survive power loss. Windows cannot flush a folder, and NTFS journals renames. */
export function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(folder, "r");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Nor can some network shares, and the folders that a virtual machine shares with its host.
    if (!["EINVAL", "ENOTSUP"].includes(codeOf(error) ?? "")) throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** Writes a small private file, whole or not at all. The caller is its only writer, so one temporary name is enough. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  writeFileSync(`${path}.new`, content, { mode: 0o600, flush: true });
  move(`${path}.new`, path);
  syncFolder(dirname(path));
}

/** The same for a file of any size, which others may be writing too. Returns its size. */
export async function replaceWithStream(
  path: string,
  content: Iterable<string> | AsyncIterable<Uint8Array>,
  signal?: AbortSignal,
): Promise<number> {
  const partial = `${path}.${randomUUID()}.partial`;
  try {
    const file = createWriteStream(partial, { mode: 0o600, flush: true });
    await pipeline(content, file, { signal });
    move(partial, path);
    syncFolder(dirname(path));
    return file.bytesWritten;
  } catch (cause) {
    if (!["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf(cause) ?? "")) throw cause;
    throw new MasreadError("INVALID_INPUT", `Cannot write ${path}. Name a file in a folder that exists.`, { cause });
  } finally {
    await rm(partial, { force: true }).catch(() => {});
  }
}
