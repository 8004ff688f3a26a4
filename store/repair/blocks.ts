import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { HeldBlock } from "../blocks.ts";
import type { Store } from "../store.ts";
import { makePending } from "./aside.ts";

/** Brings each block's row in line with the fragment that names the block, where there is one. */
export function claimBlocks({ db }: Store): void {
  db.run(`UPDATE held_blocks SET note = named.note, model = named.model, size = named.size
    FROM note_fragments AS named WHERE named.block = hash`);
}

/** Takes a damaged block out of the store. Unless its note has a source, its bytes are kept. */
export function setAsideBlock({ blocks, notes, folder }: Store, { hash, note }: HeldBlock): void {
  const needed = notes.live(note)?.card.text === undefined && !notes.retraction(note);
  if (needed && existsSync(blocks.path(hash))) copyFileSync(blocks.path(hash), join(makePending(folder), hash));
  blocks.drop(hash);
}
