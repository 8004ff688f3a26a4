import { lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRunning } from "./running.ts";

const FOLDER_NAME = /^masread-scratch-(\d+)-\w{6}$/;

/** Removes the folders of this user's processes that died in the middle of a read. */
export function sweepScratch(): void {
  for (const name of readdirSync(tmpdir())) {
    const pid = FOLDER_NAME.exec(name)?.[1];
    if (!pid || isRunning(Number(pid))) continue;
    const path = join(tmpdir(), name);
    const owner = lstatSync(path, { throwIfNoEntry: false })?.uid;
    if (owner === (process.getuid?.() ?? owner)) rmSync(path, { recursive: true, force: true });
  }
}

/**
 * llama.cpp moves state only by file path, and a state is as readable as its text. So the file lives in a folder of
 * mode 0700, and only for as long as `work` takes.
 */
export async function withScratchFile<Result>(work: (path: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), `masread-scratch-${process.pid}-`));
  try {
    return await work(join(folder, "state"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
