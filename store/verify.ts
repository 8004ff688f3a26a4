import { readFile } from "node:fs/promises";
import { setImmediate as breathe } from "node:timers/promises";
import { codeOf, messageOf } from "../errors.ts";
import type { HeldBlock } from "./blocks.ts";
import { checkFragment } from "./fragment.ts";
import { blobHashOf } from "./ids.ts";
import type { StoredFragment } from "./set.ts";
import type { Store } from "./store.ts";

/** Fragments checked between turns of the event loop. */
const STRIDE = 200;

export interface Problem {
  /** A file, or a fragment's id. */
  where: string;
  message: string;
}

interface Options {
  signal?: AbortSignal;
  onChecked?: (done: number, total: number) => void;
}

/** Checks the database's structure, and every id, signature, seal and hash. It changes nothing. */
export async function verifyStore(store: Store, { signal, onChecked }: Options = {}): Promise<Problem[]> {
  const problems = checkDatabase(store).map((message) => ({ where: "store.db", message }));
  const blocks = store.blocks.all();
  const total = store.fragments.size + blocks.length;
  let done = 0;
  for (const fragment of store.fragments.all()) {
    const message = checkStored(store, fragment);
    if (message) problems.push({ where: `fragment ${fragment.id}`, message });
    if (++done % STRIDE > 0) continue;
    onChecked?.(done, total);
    await breathe(undefined, { signal });
  }
  for (const block of blocks) {
    signal?.throwIfAborted();
    const message = await checkBlock(store, block);
    if (message) problems.push({ where: store.blocks.path(block.hash), message });
    onChecked?.(++done, total);
  }
  return problems;
}

function checkDatabase({ db, fragments }: Store): string[] {
  return db.read(() => {
    const messages = db.values<string>("PRAGMA integrity_check").filter((message) => message !== "ok");
    const rows = db.value<number>("SELECT count(*) FROM fragments");
    if (rows !== fragments.size) messages.push(`It holds ${rows} fragments, and its digest counts ${fragments.size}.`);
    return messages;
  });
}

function checkStored(store: Store, stored: StoredFragment): string | undefined {
  try {
    const { id, names } = checkFragment(stored, store.keys);
    if (id !== stored.id) return "The header does not match its id.";
    return names.payload && !stored.payload && !store.fragments.isPurged(id) ? "The payload is missing." : undefined;
  } catch (error) {
    if (codeOf(error) !== "DAMAGED") throw error;
    return messageOf(error);
  }
}

async function checkBlock(store: Store, { hash, note }: HeldBlock): Promise<string | undefined> {
  try {
    const intact = blobHashOf(await readFile(store.blocks.path(hash))) === hash;
    return intact
      ? undefined
      : `The block of note ${note} does not match its hash. Delete it, and run \`masread encode\`.`;
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    // Another process may have dropped it since the check began.
    const expected = store.blocks.of(note).some((block) => block.hash === hash);
    return expected ? `The block of note ${note} is missing. Run \`masread encode\`.` : undefined;
  }
}
