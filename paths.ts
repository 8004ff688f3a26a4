/** Where file systems differ. */
import { existsSync, realpathSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf, MasreadError } from "./errors.ts";

/** Virus scanners and indexers hold a new file open for a moment. */
const PATIENCE_MS = 2000;
const RETRY_MS = 20;

/**
 * The one spelling of an absolute path, whose end need not exist: without links, and in the letter case that is on the
 * disk, which macOS and Windows do not insist on.
 */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** Renames. Windows refuses to while any program has either file open, or a file in either folder, so there it waits. */
export function move(from: string, to: string): void {
  for (let waited = 0; ; waited += RETRY_MS) {
    try {
      return renameSync(from, to);
    } catch (cause) {
      if (process.platform !== "win32" || !["EPERM", "EACCES", "EBUSY"].includes(codeOf(cause) ?? "")) throw cause;
      if (waited >= PATIENCE_MS) {
        const advice = "Close the programs that have either open, other masread processes included, and try again.";
        throw new MasreadError("FAILED", `Cannot move ${from} to ${to}. ${advice}`, { cause });
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}
