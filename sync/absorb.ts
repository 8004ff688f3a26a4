/** The one way in for fragments, whether they come from a relay, a bundle or another folder. */
import { MasreadError } from "../errors.ts";
import { checkFragment, fragmentIdOf } from "../store/index.ts";
import type { FragmentId, OpenFragment } from "../store/index.ts";
import { bytesOf } from "./protocol.ts";
import type { Parcel } from "./protocol.ts";
import type { Transfer } from "./transfer.ts";

interface Sorted<Checked> {
  good: Checked[];
  bad: { id: FragmentId; reason: string }[];
}

/** Checks each parcel by itself, so that a bad one holds up no other. */
export function sortParcels<Checked>(parcels: Parcel[], check: (parcel: Parcel) => Checked): Sorted<Checked> {
  const sorted: Sorted<Checked> = { good: [], bad: [] };
  for (const parcel of parcels) {
    try {
      if (fragmentIdOf(parcel.header) !== parcel.id) throw new MasreadError("DAMAGED", "The header is damaged.");
      sorted.good.push(check(parcel));
    } catch (error) {
      if (!(error instanceof MasreadError)) throw error;
      sorted.bad.push({ id: parcel.id, reason: error.message });
    }
  }
  return sorted;
}

export function checkParcels({ store }: Transfer, parcels: Parcel[]): Sorted<OpenFragment> {
  const useful = parcels.filter(({ id }) => store.fragments.lacks(id));
  return sortParcels(useful, (parcel) => checkFragment(parcel, store.keys));
}

/**
 * Merges checked fragments, with `alongside` in the same transaction, and erases what they purge. Returns whether the
 * merge wrote purges of its own.
 */
export function absorb(transfer: Transfer, fragments: OpenFragment[], alongside?: () => void): boolean {
  const { store, received } = transfer;
  const { fresh, wrote } = store.db.write(() => {
    const before = store.fragments.last;
    const fresh = store.merge(fragments);
    // What a merge writes comes after all that it was given.
    const last = store.fragments.last;
    const wrote = last !== before && !fresh.some(({ id }) => id === last);
    alongside?.();
    return { fresh, wrote };
  });
  for (const fragment of fresh) {
    received.fragments++;
    received.bytes += bytesOf(fragment);
    if (fragment.meta?.kind === "note" && fragment.meta.replaces?.length) transfer.replacing.add(fragment.meta.note);
  }
  if (wrote || fresh.some(({ names }) => names.purges.length > 0)) store.erase();
  return wrote;
}

/** Checks and merges fragments that did not come from the relay. */
export function absorbParcels(transfer: Transfer, parcels: Parcel[]): void {
  const { good, bad } = checkParcels(transfer, parcels);
  for (const refusal of bad) transfer.refuse({ ...refusal, what: "fragment", by: "replica" });
  absorb(transfer, good);
}
