import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "./errors.ts";

const RETRY_MS = 500;

interface Waiting {
  signal?: AbortSignal;
  /** Called whenever another process has the lock. It may throw, to give up. */
  onWait: (waitedMs: number) => void;
}

/**
 * Takes a lock among processes, and returns its release. That of a process that was killed goes stale in ten seconds.
 * So does one whose machine slept, so it suits only work that does no harm when it is done twice.
 */
export async function lockPath(path: string, { signal, onWait }: Waiting): Promise<() => Promise<void>> {
  const { lock } = await import("proper-lockfile");
  for (let waited = 0; ; waited += RETRY_MS) {
    const release = await lock(path, { realpath: false, onCompromised: () => {} }).catch((error: unknown) => {
      if (codeOf(error) !== "ELOCKED") throw error;
    });
    if (release) return () => release().catch(() => {});
    onWait(waited);
    await sleep(RETRY_MS, undefined, { signal });
  }
}
