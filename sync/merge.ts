import { setImmediate as breathe } from "node:timers/promises";
import { codeOf, MasreadError, messageOf } from "../errors.ts";
import type { HeldBlock, Store } from "../store/index.ts";
import { absorbParcels } from "./absorb.ts";
import { adoptBlocks } from "./blocks.ts";
import { batchesOf, bytesOf } from "./protocol.ts";
import type { ByteStream } from "./protocol.ts";
import { readFrom, receiveBlock } from "./receive.ts";
import { guarded, Transfer } from "./transfer.ts";
import type { Intake, TransferOptions } from "./transfer.ts";

/** Adds to `into` all that another replica of the same store holds. `from` stays as it is. */
export function mergeStores(into: Store, from: Store, options: TransferOptions = {}): Promise<Intake> {
  return guarded(options.signal, async () => {
    if (into.keys.id !== from.keys.id) {
      throw new MasreadError("WRONG_KEY", `${from.folder} and ${into.folder} are not replicas of one store.`);
    }
    const transfer = new Transfer(into, options);
    const total = from.fragments.size;
    let done = 0;
    for (const batch of batchesOf(from.fragments.whole(), bytesOf)) {
      absorbParcels(transfer, batch);
      transfer.advance({ task: "Merging", done: (done += batch.length), total, unit: "fragments" });
      await breathe();
    }
    const blocks = options.blocks === false ? [] : from.blocks.shared();
    const bytes = blocks.reduce((sum, { size }) => sum + size, 0);
    done = 0;
    for (const block of blocks) {
      await copyBlock(transfer, block, () => readFrom(from.blocks.path(block.hash)));
      transfer.advance({ task: "Copying blocks", done: (done += block.size), total: bytes, unit: "bytes" });
    }
    return transfer.intake();
  });
}

/**
 * Takes a block from a folder or a bundle if this replica has a use for it and room. One whose note has no source is
 * taken past the budget, since there may be no relay to fetch it from later.
 */
export async function copyBlock(
  transfer: Transfer,
  { note, hash }: Pick<HeldBlock, "note" | "hash">,
  open: () => ByteStream,
): Promise<void> {
  const { store, received } = transfer;
  const block = store.blocks.absent(note).find((named) => named.hash === hash);
  if (!block || !transfer.takes(block.model)) return;
  const fits = store.blocks.usage().bytes + block.size <= store.diskBudget;
  if (!fits && store.notes.live(note)?.card.text !== undefined) return;
  try {
    await receiveBlock(store.blocks.partialPath(block), block, 0, open());
  } catch (error) {
    if (codeOf(error) !== "DAMAGED" && codeOf(error) !== "ENOENT") throw error;
    return transfer.refuse({ id: hash, what: "block", by: "replica", reason: messageOf(error) });
  }
  if (adoptBlocks(store, [block]) === 0) return;
  received.blocks++;
  received.bytes += block.size;
}
