import { createHash } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MasreadError } from "../errors.ts";
import { lockPath } from "../lock.ts";
import { cacheFolder } from "../model/index.ts";
import { move } from "../paths.ts";

/** By then the lock of a run that was killed is stale. */
const LOCK_WAIT_MS = 12_000;

/** The folder of one run, and the results of the steps that it has finished. An interrupted run finds both again. */
export class Journal {
  readonly folder: string;
  readonly #release: () => Promise<void>;

  private constructor(folder: string, release: () => Promise<void>) {
    this.folder = folder;
    this.#release = release;
  }

  /** `identity` is everything that the run's result depends on. */
  static async open(identity: unknown): Promise<Journal> {
    const folder = join(cacheFolder(), "replays", nameOf(identity));
    await mkdir(join(folder, "steps"), { recursive: true, mode: 0o700 });
    const onWait = (waitedMs: number): void => {
      if (waitedMs > LOCK_WAIT_MS) throw new MasreadError("FAILED", "Another process is running the same exercise.");
    };
    return new Journal(folder, await lockPath(folder, { onWait }));
  }

  /** Does `work`, unless an earlier run did. */
  async once<Result>(step: unknown, work: () => Promise<Result>): Promise<Result> {
    const path = join(this.folder, "steps", nameOf(step));
    let json = await readFile(path, "utf8").catch(() => undefined);
    if (json === undefined) {
      await writeFile(`${path}.partial`, (json = JSON.stringify([await work()])), { flush: true });
      move(`${path}.partial`, path);
    }
    return (JSON.parse(json) as [Result])[0];
  }

  async close(finished: boolean): Promise<void> {
    if (finished) await rm(this.folder, { recursive: true });
    await this.#release();
  }
}

function nameOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}
