import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { toMasreadError } from "../errors.ts";
import type { MasreadError } from "../errors.ts";
import type { BlobHash, Store } from "../store/index.ts";
import { exchangeBlocks } from "./blocks.ts";
import { Chore } from "./chore.ts";
import { exchangeFragments } from "./fragments.ts";
import { reportOf } from "./once.ts";
import type { SyncOptions, SyncReport } from "./once.ts";
import { peerOf, resolveRemote } from "./remote.ts";
import type { Remote } from "./remote.ts";
import { Transfer } from "./transfer.ts";

/** How often it looks for what this or another process wrote to the folder. */
const LOCAL_POLL_MS = 100;
/** How often it syncs without a reason, in case the relay lost something. */
const RECHECK_MS = 5 * 60_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;

export interface WatchOptions extends SyncOptions {
  /** After the first exchange on each connection, and after each later one that moved or newly refused something. */
  onSync?: (report: SyncReport) => void;
  onRetry?: (error: MasreadError, waitMs: number) => void;
}

/** Keeps a replica in sync until `signal` aborts. It rides out breaks, and rejects on what no retry can mend. */
export async function watch(store: Store, options: WatchOptions = {}): Promise<void> {
  const { signal } = options;
  let target = options;
  let wait = FIRST_RETRY_MS;
  while (!signal?.aborted) {
    let connected = Infinity;
    try {
      const remote = await resolveRemote(store, target);
      target = { signal };
      connected = Date.now();
      await stayConnected(store, remote, options);
    } catch (cause) {
      if (signal?.aborted) return;
      const error = toMasreadError(cause);
      if (error.code !== "FAILED") throw error;
      if (Date.now() - connected > LAST_RETRY_MS) wait = FIRST_RETRY_MS;
      // The spread keeps the clients of a restarted relay from all coming back at once.
      const waitMs = Math.round((wait * (1 + Math.random())) / 2);
      wait = Math.min(2 * wait, LAST_RETRY_MS);
      options.onRetry?.(error, waitMs);
      await sleep(waitMs, undefined, { signal }).catch(() => undefined);
    }
  }
}

/** Runs until something fails or the caller aborts. Blocks move beside fragments, so that no note waits for one. */
async function stayConnected(store: Store, remote: Remote, options: WatchOptions): Promise<void> {
  const { followAnnouncements } = await import("./announcements.ts");
  const stop = new AbortController();
  const { signal } = stop;
  const end = (reason?: unknown): void => stop.abort(reason);
  setMaxListeners(0, signal);
  options.signal?.throwIfAborted();
  options.signal?.addEventListener("abort", end, { signal });

  const peer = peerOf(store, remote, signal);
  const readOnly = remote.role === "read";
  const { ledger } = store.fragments;
  const fragments = new Chore(signal, RECHECK_MS);
  const blocks = new Chore(signal, RECHECK_MS);
  const settled = new Set<BlobHash>();
  const reported = new Set<string>();
  let offered = 0;

  const run = async (exchange: (transfer: Transfer) => Promise<void>, first = false): Promise<void> => {
    const transfer = new Transfer(store, { ...options, signal });
    await exchange(transfer);
    const known = reported.size;
    for (const id of transfer.refused.keys()) reported.add(id);
    const news = transfer.sent.bytes + transfer.received.bytes > 0 || reported.size > known;
    if (first || news) options.onSync?.(reportOf(transfer, remote.url));
  };
  const syncFragments = async (transfer: Transfer): Promise<void> => {
    offered = ledger.lastUnsent;
    await exchangeFragments(transfer, peer, readOnly);
    blocks.wake();
  };

  try {
    // Over HTTP first, where a refusal comes with its reason.
    await run(syncFragments, true);
    const unfollow = followAnnouncements(remote, store.keys.id, {
      onPack: (ids) => (ids.length === 0 || ids.some((id) => store.fragments.lacks(id))) && fragments.wake(),
      onClose: end,
    });
    const chores = [
      fragments.repeat(() => run(syncFragments)),
      blocks.repeat(() => run((transfer) => exchangeBlocks(transfer, peer, readOnly, settled))),
      new Chore(signal, LOCAL_POLL_MS).repeat(() => ledger.lastUnsent > offered && fragments.wake()),
      new Chore(signal, RECHECK_MS).repeat(() => settled.clear()),
    ];
    await Promise.all(chores.map((chore) => chore.catch(end)));
    unfollow();
    signal.throwIfAborted();
  } finally {
    end();
  }
}
