/** What an open memory is doing, and a signal for those who show it. */
import { setTimeout as sleep } from "node:timers/promises";

/** SQLite tells no connection of another's commit, so it is asked this often. Asking takes microseconds. */
const LOOK_MS = 200;

export interface Activity {
  /** `absent` means that it has yet to be downloaded. */
  model: "absent" | "unloaded" | "loading" | "loaded";
  /** The notes that wait to be encoded in the background. */
  encoding: number;
  /** Why the last of those failed. */
  encodingError?: string;
}

/** Yields at once, and again whenever `look` gives something new, until `signal` aborts. */
export async function* changesOf(look: () => Promise<string>, signal: AbortSignal): AsyncGenerator<void> {
  for (let seen; !signal.aborted; await sleep(LOOK_MS, undefined, { signal }).catch(() => {})) {
    const now = await look();
    if (now !== seen) yield;
    seen = now;
  }
}
