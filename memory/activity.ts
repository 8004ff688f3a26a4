/** What an open memory is doing, and a signal for those who show it. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Calls } from "./calls.ts";
import { isAbsent } from "./engines.ts";
import type { Replica } from "./replica.ts";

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

export function activity(calls: Calls): Promise<Activity> {
  return calls.run(async ({ engines, model }) => ({
    model: engines.state !== "loaded" && (await isAbsent(model)) ? "absent" : engines.state,
    encoding: calls.behind?.backlog ?? 0,
    encodingError: calls.behind?.error,
  }));
}

export async function* changes(calls: Calls, given: AbortSignal | undefined): AsyncGenerator<void> {
  const signal = calls.untilClosing(given);
  const look = (replica: Replica): string =>
    [
      replica.exists && replica.store.db.revision,
      replica.engines.state,
      calls.behind?.backlog,
      calls.background?.error?.message,
    ].join();
  for (let seen; !signal.aborted; await sleep(LOOK_MS, undefined, { signal }).catch(() => {})) {
    const now = await calls.run(look);
    if (now !== seen) yield;
    seen = now;
  }
}
