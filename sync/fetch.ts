import { MasreadError } from "../errors.ts";
import type { NoteId, Store } from "../store/index.ts";
import { adoptBlocks, downloadBlock } from "./blocks.ts";
import { loadRemote, peerOf } from "./remote.ts";
import { guarded } from "./transfer.ts";

/** Someone is waiting for an answer, and can have the block made here instead. */
const IDLE_MS = 3000;
/** After the relay has kept one read waiting in vain, the next ones do without it for this long. */
const REST_MS = 30_000;

const restingUntil = new WeakMap<Store, number>();

/**
 * Gets a note's block for one model from the relay, evicting others if the budget demands it. Returns whether the block
 * is now held. Whatever is wrong with the relay or its copy gives `false`; `sync` is what reports it.
 */
export function fetchBlock(
  store: Store,
  note: NoteId,
  model: string,
  { signal }: { signal?: AbortSignal } = {},
): Promise<boolean> {
  const held = (): boolean => store.blocks.held(note, model) !== undefined;
  return guarded(signal, async () => {
    const remote = loadRemote(store);
    if (!remote || Date.now() < (restingUntil.get(store) ?? 0)) return held();
    const peer = peerOf(store, remote, signal, IDLE_MS);
    for (const block of store.blocks.absent(note).filter((named) => named.model === model)) {
      const started = Date.now();
      try {
        if (!(await downloadBlock(store, peer, block))) continue;
      } catch (error) {
        if (signal?.aborted || !(error instanceof MasreadError)) throw error;
        if (error.code === "DAMAGED") continue;
        if (Date.now() - started >= IDLE_MS) restingUntil.set(store, Date.now() + REST_MS);
        break;
      }
      store.blocks.trim(store.diskBudget - block.size);
      adoptBlocks(store, [block]);
      break;
    }
    return held();
  });
}
