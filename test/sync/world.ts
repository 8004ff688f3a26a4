/** Replicas and relays that go away when the test ends. */
import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openStore } from "../../store/index.ts";
import type { Founding, FragmentId, NoteId, Store } from "../../store/index.ts";
import { createInvite, joinStore, parseInvite, startRelay, syncOnce, watch } from "../../sync/index.ts";
import type { InviteOptions, Relay, RelayOptions, WatchOptions } from "../../sync/index.ts";
import { loadRemote, peerOf } from "../../sync/remote.ts";

export { addBlock, addNote, addNotes, MODEL } from "../../bench/sync-notes.ts";

export { bytesUnder, verifyStore } from "../fixtures.ts";

export const ADMIN = "the-admin-token-of-the-tests";

/** These tests commit thousands of times, and none of them cuts the power. */
export const SCRATCH = existsSync("/dev/shm") ? "/dev/shm" : tmpdir();

export function folder(root = tmpdir()): string {
  const path = mkdtempSync(join(root, "masread-sync-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export function closing(store: Store): Store {
  onTestFinished(() => store.close());
  return store;
}

export const replica = (founding: Founding = {}): Store => closing(openStore(folder(), founding));

/** Another replica of the same store, with no relay. */
export const sibling = (of: Store, founding: Founding = {}): Store => replica({ ...founding, secret: of.keys.secret });

export async function relay(options: RelayOptions = {}): Promise<Relay> {
  const started = await startRelay({
    port: 0,
    token: ADMIN,
    data: options.postgres ? undefined : folder(),
    ...options,
  });
  onTestFinished(() => started.close());
  return started;
}

export const portOf = ({ url }: { url: string }): number => Number(new URL(url).port);

/** The same relay, by an address that is not spelt like loopback. */
export const offLoopback = (url: string): string => url.replace("127.0.0.1", "0.0.0.0");

export async function owner({ url }: { url: string }): Promise<Store> {
  const store = replica();
  await syncOnce(store, { url, create: ADMIN });
  return store;
}

export async function guest(of: Store, options?: InviteOptions): Promise<Store> {
  return closing(joinStore(folder(), parseInvite((await createInvite(of, options)).line)));
}

/** The protocol itself, for a peer that misbehaves. */
export const rawPeer = (store: Store) => peerOf(store, loadRemote(store)!);

/** Watches until the test ends. `ended` gives the error that stopped it, if any. */
export function watching(store: Store, options: WatchOptions = {}) {
  const stop = new AbortController();
  const ended = watch(store, { ...options, signal: stop.signal }).catch((error: unknown) => error);
  const end = () => (stop.abort(), ended);
  onTestFinished(async () => {
    await end();
  });
  return { ended, end };
}

export const texts = (store: Store): string[] =>
  store.notes
    .list({})
    .map((id) => store.notes.live(id)!.card.text!)
    .sort();

export const idsOf = (store: Store): FragmentId[] => [...store.fragments.all()].map(({ id }) => id);

export const blockOf = (store: Store, note: NoteId): Promise<Buffer> => store.blocks.read(store.blocks.of(note)[0]!);

export const kilobytes = (count: number): Buffer => randomBytes(1000 * count);

export function filesUnder(root: string): string[] {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

export function flipped(bytes: Uint8Array, at = bytes.length >> 1): Buffer {
  const copy = Buffer.from(bytes);
  copy[at]! ^= 1;
  return copy;
}

/** For `expect.poll`: long enough for a busy machine. */
export const PATIENCE = { timeout: 30_000, interval: 20 };
