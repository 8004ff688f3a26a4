import { setTimeout as sleep } from "node:timers/promises";
import { toMasreadError } from "../errors.ts";
import type { Store } from "../store/index.ts";
import { exchangeBlocks } from "./blocks.ts";
import { exchangeFragments, startOver } from "./fragments.ts";
import { loadRemote, peerOf, resolveRemote } from "./remote.ts";
import type { RemoteOptions } from "./remote.ts";
import { guarded, Transfer } from "./transfer.ts";
import type { Intake, Moved, TransferOptions } from "./transfer.ts";

/** The waits before the attempts that follow a break. The list starts again whenever an attempt moved something. */
const RETRY_MS = [100, 400, 1500];
const MAX_ATTEMPTS = 100;

export type SyncOptions = RemoteOptions & TransferOptions;

export interface SyncReport extends Intake {
  url: string;
  sent: Moved;
  /** Fragments that only this replica holds: refused, written meanwhile, or written by a read-only replica. */
  unsent: number;
}

export function reportOf(transfer: Transfer, url: string): SyncReport {
  return { url, sent: transfer.sent, ...transfer.intake(), unsent: transfer.store.fragments.ledger.unsentCount };
}

/**
 * Syncs with the relay: all fragments, then blocks. When it returns, the relay durably holds everything written before
 * the call, and the digests agree, but for what the report lists as `refused`.
 */
export function syncOnce(store: Store, options: SyncOptions = {}): Promise<SyncReport> {
  const { signal } = options;
  return guarded(signal, async () => {
    const transfer = new Transfer(store, options);
    const bytesMoved = (): number => transfer.sent.bytes + transfer.received.bytes;
    for (let attempt = 1, fruitless = 0; ; attempt++) {
      const before = bytesMoved();
      try {
        const remote = await resolveRemote(store, options);
        const peer = peerOf(store, remote, signal);
        await exchangeFragments(transfer, peer, remote.role === "read");
        await exchangeBlocks(transfer, peer, remote.role === "read");
        return reportOf(transfer, remote.url);
      } catch (error) {
        if (bytesMoved() > before) fruitless = 0;
        const wait = RETRY_MS[fruitless++];
        if (toMasreadError(error).code !== "FAILED" || wait === undefined || attempt === MAX_ATTEMPTS) throw error;
        await sleep(wait, undefined, { signal });
      }
    }
  });
}

/** Reads the relay's whole log again, for what has gone missing here. It sends nothing, and needs no relay. */
export function pullAgain(store: Store, options: TransferOptions): Promise<void> {
  return guarded(options.signal, async () => {
    const remote = loadRemote(store);
    if (!remote) return;
    startOver(store);
    await exchangeFragments(new Transfer(store, options), peerOf(store, remote, options.signal), true);
  });
}
