/** Moves blocks between a replica and its relay, once the fragments that name them have moved. */
import { rmSync } from "node:fs";
import pLimit from "p-limit";
import { codeOf, messageOf } from "../errors.ts";
import { pagesOf, sizeOnDisk } from "../store/index.ts";
import type { BlobHash, HeldBlock, Store } from "../store/index.ts";
import { PAGE_BLOCKS } from "./protocol.ts";
import type { ByteStream, Peer } from "./protocol.ts";
import { readFrom, receiveBlock } from "./receive.ts";
import type { Moved, Transfer } from "./transfer.ts";

/** Enough to keep the link busy while other blocks are being flushed to disk. */
const AT_ONCE = 4;
/** On a fast link, the blocks of this long share one commit, whose two flushes hold up every stream. */
const COMMIT_MS = 250;

type Meter = (bytes: ByteStream) => ByteStream;

const hashesOf = (blocks: HeldBlock[]): BlobHash[] => blocks.map(({ hash }) => hash);

/** `settled` holds the blocks that the relay is known not to want. A caller that keeps it is not asked again. */
export async function exchangeBlocks(
  transfer: Transfer,
  peer: Peer,
  readOnly: boolean,
  settled = new Set<BlobHash>(),
): Promise<void> {
  if (transfer.options.blocks === false) return;
  if (!readOnly) await sendBlocks(transfer, peer, settled);
  await mirrorBlocks(transfer, peer);
}

async function sendBlocks(transfer: Transfer, peer: Peer, settled: Set<BlobHash>): Promise<void> {
  const unsettled = transfer.store.blocks.shared().filter(({ hash }) => !settled.has(hash));
  const due: HeldBlock[] = [];
  for (const page of pagesOf(unsettled, PAGE_BLOCKS)) {
    const { held, wanted } = await peer.call("blocks", hashesOf(page));
    for (const hash of held) settled.add(hash);
    due.push(...page.filter(({ hash }) => wanted.includes(hash)));
  }
  await moveAll(transfer, "Sending blocks", transfer.sent, due, async (block, meter) => {
    try {
      if (await sendBlock(transfer.store, peer, block, meter)) transfer.sent.blocks++;
    } catch (error) {
      // Evicted here, or purged there, since the list was made.
      if (["ENOENT", "NOT_FOUND"].includes(codeOf(error) ?? "")) return;
      if (!["DAMAGED", "LIMIT_EXCEEDED"].includes(codeOf(error) ?? "")) throw error;
      transfer.refuse({ id: block.hash, what: "block", by: "relay", reason: messageOf(error) });
      settled.add(block.hash);
    }
  });
}

async function sendBlock(store: Store, peer: Peer, { hash }: HeldBlock, meter: Meter): Promise<boolean> {
  const path = store.blocks.path(hash);
  // The size on disk, so that the relay refuses a file that was cut short, and does not wait for the rest.
  const size = sizeOnDisk(path);
  if (size === 0) return false;
  await resuming(Math.min(size, await peer.call("offset", hash)), (offset) =>
    peer.upload(hash, { offset, length: size - offset, open: () => meter(readFrom(path, offset)) }),
  );
  return true;
}

/** Fills the free part of the disk budget, newest note first. It never evicts. */
async function mirrorBlocks(transfer: Transfer, peer: Peer): Promise<void> {
  const { store } = transfer;
  let room = store.diskBudget - store.blocks.usage().bytes;
  const candidates = store.blocks.mirrorable(room).filter(({ model }) => transfer.takes(model));
  // Replicas that encoded one note while apart each named a block for it. One will do.
  const due = new Map<string, HeldBlock>();
  for (const page of pagesOf(candidates, PAGE_BLOCKS)) {
    const fitting = page.filter(({ size }) => size <= room);
    const held = new Set(fitting.length > 0 ? (await peer.call("blocks", hashesOf(fitting))).held : []);
    for (const block of fitting) {
      const slot = block.note + block.model;
      if (!held.has(block.hash) || block.size > room || due.has(slot)) continue;
      due.set(slot, block);
      room -= block.size;
    }
  }
  await receiveAll(transfer, peer, [...due.values()]);
}

async function receiveAll(transfer: Transfer, peer: Peer, blocks: HeldBlock[]): Promise<void> {
  const { store, received } = transfer;
  const arrived: HeldBlock[] = [];
  let committed = 0;
  const commit = (): void => {
    if (arrived.length > 0) received.blocks += adoptBlocks(store, arrived.splice(0));
    committed = Date.now();
  };
  await moveAll(transfer, "Receiving blocks", received, blocks, async (block, meter) => {
    try {
      if (await downloadBlock(store, peer, block, meter)) arrived.push(block);
    } catch (error) {
      if (codeOf(error) !== "DAMAGED") throw error;
      transfer.refuse({ id: block.hash, what: "block", by: "replica", reason: messageOf(error) });
    }
    if (Date.now() - committed >= COMMIT_MS) commit();
  }).finally(commit);
}

/** Brings a block into the staging folder. Returns false when the relay does not hold it. */
export async function downloadBlock(store: Store, peer: Peer, block: HeldBlock, meter?: Meter): Promise<boolean> {
  const path = store.blocks.partialPath(block);
  try {
    // S3 has no empty range, so a file that is already whole gets its last byte again.
    await resuming(Math.min(sizeOnDisk(path), block.size - 1), async (offset) => {
      const bytes = await peer.download(block.hash, offset);
      await receiveBlock(path, block, offset, meter?.(bytes) ?? bytes);
    });
    return true;
  } catch (error) {
    // ENOENT: another process finished the same block, or purged its note.
    if (["NOT_FOUND", "ENOENT"].includes(codeOf(error) ?? "")) return false;
    if (codeOf(error) === "DAMAGED") await peer.call("audit", block.hash);
    throw error;
  }
}

/** Makes received blocks part of the store, unless their note was retracted or got a block meanwhile. Counts them. */
export function adoptBlocks({ db, blocks }: Store, received: HeldBlock[]): number {
  return db.write(() => {
    const staged = received.map((block) => ({ ...block, path: blocks.partialPath(block) }));
    const wanted = staged.filter(({ path, size, note, hash }) => {
      return sizeOnDisk(path) === size && hashesOf(blocks.absent(note)).includes(hash);
    });
    blocks.adopt(...wanted);
    for (const { path } of staged) rmSync(path, { force: true });
    return wanted.length;
  });
}

/** When a resumed block fails its hash, the fault may lie in the part from before. */
async function resuming(offset: number, move: (offset: number) => Promise<void>): Promise<void> {
  try {
    await move(offset);
  } catch (error) {
    if (offset === 0 || codeOf(error) !== "DAMAGED") throw error;
    await move(0);
  }
}

/** After a failure it starts no more, but waits for those under way, so that nothing touches the store later. */
async function moveAll(
  transfer: Transfer,
  task: string,
  moved: Moved,
  blocks: HeldBlock[],
  move: (block: HeldBlock, meter: Meter) => Promise<void>,
): Promise<void> {
  const total = blocks.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  async function* meter(bytes: ByteStream): ByteStream {
    for await (const chunk of bytes) {
      moved.bytes += chunk.length;
      transfer.advance({ task, done: Math.min(total, (done += chunk.length)), total, unit: "bytes" });
      yield chunk;
    }
  }
  const failures: unknown[] = [];
  await pLimit(AT_ONCE).map(blocks, async (block) => {
    try {
      if (failures.length === 0) await move(block, meter);
    } catch (error) {
      failures.push(error);
    }
  });
  if (failures.length > 0) throw failures[0];
}
