/** Brings the set of a replica and that of its relay together. It knows no transport. */
import { MasreadError } from "../errors.ts";
import { pagesOf } from "../store/index.ts";
import type { FragmentId, Store } from "../store/index.ts";
import { absorb, checkParcels } from "./absorb.ts";
import { batchesOf, bytesOf, PAGE_IDS } from "./protocol.ts";
import type { Parcel, Peer } from "./protocol.ts";
import type { Transfer } from "./transfer.ts";

/**
 * Another process that syncs the same folder can make the digests differ for a moment. When they differ this many
 * times running, the relay's log is not the one that this replica read: it was restored, or lost.
 */
const MISMATCHES_BEFORE_RESET = 3;
/** A sync takes two rounds, one more for each purge that it has to extend, and five more for a reset. */
const MAX_ROUNDS = 16;

/**
 * Returns once the relay durably holds what was unsent at the start, this replica holds the relay's whole log, and the
 * digests bear both out. The exceptions are in `transfer.refused`, and in what a `readOnly` replica cannot send.
 */
export async function exchangeFragments(transfer: Transfer, peer: Peer, readOnly: boolean): Promise<void> {
  const { store } = transfer;
  const { ledger } = store.fragments;
  let owing = false;
  for (const page of pagesOf(ledger.refused(), PAGE_IDS)) {
    const ids = page.map(({ id }) => id);
    await fetchListed(transfer, peer, ids);
  }
  // Pulling comes first, so that a stale replica learns of a purge before it offers the purged words.
  for (let round = 0, mismatches = 0; round < MAX_ROUNDS; round++) {
    const { digest, wrote } = await pull(transfer, peer);
    owing ||= round === 0 || wrote;
    if (digest !== store.fragments.expectedDigest()) {
      if (++mismatches % MISMATCHES_BEFORE_RESET > 0) continue;
      startOver(store);
      owing = true;
    } else if (owing && !readOnly && ledger.lastUnsent > 0) {
      await push(transfer, peer);
      owing = false;
      mismatches = 0;
    } else {
      for (const refusal of ledger.refused()) transfer.refuse({ ...refusal, what: "fragment", by: "replica" });
      return;
    }
  }
  throw new MasreadError("DAMAGED", "This replica and the relay never reach the same digest. Run `masread verify`.");
}

export function startOver({ db, fragments, settings }: Store): void {
  db.write(() => {
    fragments.ledger.reset();
    settings.update({ pulled: 0 });
  });
}

/** Reads the log to its end. Returns the relay's digest there, and whether merging wrote new purges. */
async function pull(transfer: Transfer, peer: Peer): Promise<{ digest: string; wrote: boolean }> {
  let wrote = false;
  for (let after = transfer.store.settings.get("pulled") ?? 0; ;) {
    const { ids, last, digest } = await peer.call("log", after);
    if (digest === undefined && last <= after) throw new MasreadError("DAMAGED", "The relay's log does not advance.");
    if (last !== after) wrote = (await fetchListed(transfer, peer, ids, last)) || wrote;
    if (digest !== undefined) return { digest, wrote };
    after = last;
  }
}

/** Gets whichever of the `listed` fragments are lacking here. The last batch moves the cursor to `pulled`. */
async function fetchListed(transfer: Transfer, peer: Peer, listed: FragmentId[], pulled?: number): Promise<boolean> {
  const { fragments, settings } = transfer.store;
  const lacking = listed.filter((id) => fragments.lacks(id));
  let wrote = false;
  do {
    const { parcels, served } = lacking.length > 0 ? await peer.call("get", lacking) : { parcels: [], served: 0 };
    const asked = lacking.splice(0, served);
    const { good, bad } = checkParcels(transfer, parcels);
    const reasons = new Map(bad.map(({ id, reason }) => [id, reason]));
    const purged = new Set(good.flatMap(({ names }) => names.purges));
    // Taking a header whose payload was withheld would pass for agreement, with the note missing.
    const whole = good.filter(({ id, names, payload }) => {
      return payload || !names.payload || purged.has(id) || fragments.isPurged(id);
    });
    const record = (): void => {
      for (const id of asked) fragments.ledger.refuse(id, reasons.get(id) ?? "The relay has no whole copy of it.");
      fragments.ledger.confirm(lacking.length > 0 ? asked : listed);
      if (lacking.length === 0) settings.update({ pulled });
    };
    wrote = absorb(transfer, whole, record) || wrote;
    if (served > 0) transfer.advance({ task: "Receiving", done: transfer.received.fragments, unit: "fragments" });
  } while (lacking.length > 0);
  return wrote;
}

/** Purges go first: the relay takes a purged fragment only after its purge, and takes purges even when it is full. */
async function push(transfer: Transfer, peer: Peer): Promise<void> {
  const { store, sent } = transfer;
  const { ledger } = store.fragments;
  const total = sent.fragments + ledger.unsentCount;
  for (const bare of [true, false]) {
    for (const offered of ledger.unsent(bare, PAGE_IDS)) {
      const lacking = new Set(await peer.call("lacking", offered));
      ledger.confirm(offered.filter((id) => !lacking.has(id)));
      // A header whose payload is lost here would be refused at every sync.
      const wanted = offered.filter((id) => lacking.has(id) && !store.fragments.lacks(id));
      for (const batch of batchesOf(parcelsOf(store, wanted), bytesOf)) {
        const reasons = new Map((await peer.call("put", batch)).map(({ id, reason }) => [id, reason]));
        for (const [id, reason] of reasons) transfer.refuse({ id, reason, what: "fragment", by: "relay" });
        const taken = batch.filter(({ id }) => !reasons.has(id));
        ledger.confirm(taken.map(({ id }) => id));
        sent.fragments += taken.length;
        sent.bytes += taken.reduce((sum, parcel) => sum + bytesOf(parcel), 0);
        transfer.advance({ task: "Sending", done: sent.fragments, total, unit: "fragments" });
      }
    }
  }
}

function* parcelsOf({ fragments }: Store, ids: FragmentId[]): Generator<Parcel> {
  for (const id of ids) {
    const { header, payload } = fragments.get(id)!;
    yield { id, header, payload };
  }
}
