/** What a relay must do on any back end. test/sync runs it on SQLite and files, test/services on PostgreSQL and S3. */
import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { fragmentIdOf } from "../../store/index.ts";
import type { BlobHash, Store } from "../../store/index.ts";
import { createInvite, fetchBlock, listInvites, remoteOf, revokeInvite, syncOnce } from "../../sync/index.ts";
import type { RelayOptions } from "../../sync/index.ts";
import { PAGE_IDS } from "../../sync/protocol.ts";
import { loadRemote, peerOf } from "../../sync/remote.ts";
import { link } from "./link.ts";
import {
  addNote,
  addNotes,
  ADMIN,
  blockOf,
  flipped,
  guest,
  idsOf,
  kilobytes,
  MODEL,
  owner,
  verifyStore,
} from "./world.ts";
import { PATIENCE, portOf, rawPeer, relay, replica, texts, watching } from "./world.ts";

/** One empty back end, and the operator's view of it. */
export interface Storage {
  options: RelayOptions;
  blob(store: Store, hash: BlobHash): Promise<Buffer | undefined>;
  /** With no bytes, it deletes the blob. */
  tamper(store: Store, hash: BlobHash, bytes?: Uint8Array): Promise<void>;
  /** Whether the database holds these bytes. */
  holds(bytes: Uint8Array): Promise<boolean>;
  /** Backs up the database of a stopped relay, and returns the way to restore it. */
  backUp(): Promise<() => Promise<void>>;
}

const hashOf = (store: Store, note: Parameters<Store["blocks"]["of"]>[0]) => store.blocks.of(note)[0]!.hash;

export function relayContract(newStorage: () => Promise<Storage>) {
  const setUp = async (options: RelayOptions = {}) => {
    const storage = await newStorage();
    const server = await relay({ ...storage.options, ...options });
    const restart = (on = storage) => relay({ ...on.options, ...options, port: portOf(server) });
    return { storage, server, restart, a: await owner(server) };
  };

  test("replicas that wrote apart end with the union, and each other's blocks", async () => {
    const { a } = await setUp();
    const b = await guest(a);
    const bytes = kilobytes(1500);
    const pump = await addNote(a, "Pump 7 is offline.", bytes);
    await addNote(b, "Valve 2 leaks.");
    await addNote(b, "Pump 7 is offline.");
    expect(remoteOf(a)).toMatchObject({ readOnly: false, unsent: 2 });

    expect(await syncOnce(a)).toMatchObject({ sent: { fragments: 2, blocks: 1 }, refused: [], unsent: 0 });
    const second = await syncOnce(b);
    expect(second).toMatchObject({ sent: { fragments: 2, blocks: 0 }, received: { fragments: 2, blocks: 1 } });
    expect(await syncOnce(a)).toMatchObject({ sent: { bytes: 0 }, received: { fragments: 2 }, digest: second.digest });
    expect(texts(a)).toEqual(["Pump 7 is offline.", "Valve 2 leaks."]);
    expect((await blockOf(b, pump)).equals(bytes)).toBe(true);
    expect(await verifyStore(b)).toEqual([]);
    expect(await syncOnce(b)).toMatchObject({ sent: { bytes: 0 }, received: { bytes: 0 } });
  });

  test("more fragments and more bytes than one message holds all arrive, whatever their kind", async () => {
    const { a } = await setUp();
    const future = { kind: "from a later release" } as never;
    a.write(Array.from({ length: PAGE_IDS + 50 }, () => ({ meta: future })));
    a.write([3000, 3000, 16_000].map((size) => ({ meta: future, payload: { bytes: kilobytes(size) } })));
    await syncOnce(a);
    const b = await guest(a);
    expect(await syncOnce(b)).toMatchObject({ received: { fragments: PAGE_IDS + 53 }, digest: a.fragments.digest() });
    expect(idsOf(b).filter((id) => b.fragments.lacks(id))).toEqual([]);
  });

  test("replicas that push at the same moment leave no gap in the log", async () => {
    const { a } = await setUp();
    const all = [a, ...(await Promise.all([1, 2, 3].map(() => guest(a))))];
    await Promise.all(
      all.map(async (store, n) => {
        for (let i = 0; i < 5; i++) await addNote(store, `Writer ${n}, note ${i}.`).then(() => syncOnce(store));
      }),
    );
    for (const store of all) await syncOnce(store);
    expect(all.map((store) => store.notes.count())).toEqual([20, 20, 20, 20]);
    expect(await rawPeer(a).call("log", 0)).toMatchObject({ last: 20, digest: a.fragments.digest() });
  });

  test("stores on one relay see nothing of each other", async () => {
    const { server, a } = await setUp();
    const other = await owner(server);
    const note = await addNote(a, "Only for the first store.", kilobytes(5));
    await syncOnce(a);
    expect(await syncOnce(other)).toMatchObject({ received: { fragments: 0 } });
    await expect(peerOf(a, loadRemote(other)!).call("log", 0)).rejects.toMatchObject({ code: "WRONG_KEY" });
    await expect(rawPeer(other).download(hashOf(a, note), 0)).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect((await rawPeer(other).call("get", idsOf(a))).parcels).toEqual([]);
  });

  test("a read-only invite reads everything and can write nothing", async () => {
    const { a } = await setUp();
    const note = await addNote(a, "Gate 4 is shut.", kilobytes(5));
    await syncOnce(a);
    const reader = await guest(a, { readOnly: true });
    await addNote(reader, "A note of its own.");
    expect(await syncOnce(reader)).toMatchObject({ sent: { bytes: 0 }, received: { blocks: 1 }, unsent: 1 });
    expect(remoteOf(reader)?.readOnly).toBe(true);

    const refusal = { code: "WRONG_KEY", message: expect.stringContaining("read-only") };
    await expect(rawPeer(reader).call("put", [...reader.fragments.all()])).rejects.toMatchObject(refusal);
    const part = {
      offset: 0,
      length: 1,
      open: async function* () {
        yield Buffer.alloc(1);
      },
    };
    await expect(rawPeer(reader).upload(hashOf(a, note), part)).rejects.toMatchObject(refusal);
    await expect(createInvite(reader)).rejects.toMatchObject(refusal);
    await syncOnce(a);
    expect(texts(a)).toEqual(["Gate 4 is shut."]);
  });

  test("revoking an invite ends it, its live connection, and the invites made with it", async () => {
    const { a } = await setUp();
    const [ana, ben] = [await guest(a, { name: "Ana" }), await guest(a, { name: "Ben" })];
    const anasPhone = await guest(ana, { name: "Ana's phone" });
    const invites = await listInvites(a);
    expect(invites.map(({ name }) => name!).sort()).toEqual(["Ana", "Ana's phone", "Ben"]);
    expect(await listInvites(ben)).toEqual([]);
    const { id } = invites.find(({ name }) => name === "Ana")!;
    await expect(revokeInvite(ben, id)).rejects.toMatchObject({ code: "NOT_FOUND" });

    const live = watching(ana);
    await addNote(ben, "Before the revocation.").then(() => syncOnce(ben));
    await expect.poll(() => ana.notes.count(), PATIENCE).toBe(1);
    expect(await revokeInvite(a, id)).toBe(2);
    expect(await live.ended).toMatchObject({ code: "WRONG_KEY", message: expect.stringContaining("revoked") });
    await expect(syncOnce(anasPhone)).rejects.toMatchObject({ code: "WRONG_KEY" });
    await expect(syncOnce(ben)).resolves.toMatchObject({ refused: [] });
  });

  test("a purge reaches the relay and every replica, and a stale one does not bring the note back", async () => {
    const { storage, a } = await setUp();
    const [stale, late] = [await guest(a), await guest(a)];
    const secret = await addNote(a, "The safe opens with 4410.", kilobytes(50));
    await addNote(a, "The door is green.");
    await syncOnce(a);
    await syncOnce(stale);
    const hash = hashOf(a, secret);
    const payload = [...a.fragments.all()][0]!.payload!;
    expect([await storage.holds(payload), !!(await storage.blob(a, hash))]).toEqual([true, true]);

    a.purge([secret]);
    await syncOnce(a);
    expect([await storage.holds(payload), !!(await storage.blob(a, hash))]).toEqual([false, false]);
    // The stale replica has a fragment of the note that the purge could not name, and gets it to the relay first.
    await addNotes(stale, [{ text: "The safe opens with 4410.", at: Date.now() + 60_000 }]);
    const unnamed = [...stale.fragments.all()].at(-1)!;
    await rawPeer(stale).call("put", [...stale.fragments.all()]);
    expect([await storage.holds(payload), await storage.holds(unnamed.payload!)]).toEqual([false, true]);

    expect(await syncOnce(stale)).toMatchObject({ refused: [], unsent: 0, sent: { fragments: 1, blocks: 0 } });
    expect(await storage.holds(unnamed.payload!)).toBe(false);
    for (const store of [late, a, stale]) {
      expect(await syncOnce(store)).toMatchObject({ refused: [], digest: stale.fragments.digest() });
      expect([texts(store), store.blocks.usage().count]).toEqual([["The door is green."], 0]);
      expect(await verifyStore(store)).toEqual([]);
    }
  });

  test("a relay restored from an old backup is refilled by the next sync, blocks too", async () => {
    const { storage, server, restart, a } = await setUp();
    const [b, c] = [await guest(a), await guest(a)];
    const early = await addNote(a, "Before the backup.", kilobytes(20));
    await syncOnce(a);
    await server.close();
    const restore = await storage.backUp();
    const second = await restart();
    const later = await addNote(a, "After the backup.", kilobytes(20));
    await syncOnce(a);
    await second.close();
    await restore();
    for (const note of [early, later]) await storage.tamper(a, hashOf(a, note));
    await restart();

    // The log grows past where the first replica stopped reading, so only the digest can tell.
    await addNotes(
      b,
      ["One", "Two", "Three"].map((text) => ({ text })),
    );
    await syncOnce(b);
    expect(await syncOnce(a)).toMatchObject({ sent: { fragments: 2, blocks: 2 }, received: { fragments: 3 } });
    expect(await syncOnce(c)).toMatchObject({ received: { blocks: 2 }, digest: a.fragments.digest() });
  });

  test("after total loss, registering again refills the relay, purges included", async () => {
    const { server, restart, a } = await setUp();
    await addNote(a, "Kept.", kilobytes(20));
    a.purge([await addNote(a, "Purged.", kilobytes(20))]);
    await syncOnce(a);
    await server.close();
    await restart(await newStorage());
    await expect(syncOnce(a)).rejects.toMatchObject({
      code: "WRONG_KEY",
      message: expect.stringContaining("--create"),
    });
    expect(await syncOnce(a, { create: ADMIN })).toMatchObject({ sent: { fragments: 5, blocks: 1 }, refused: [] });
    const b = await guest(a);
    expect(await syncOnce(b)).toMatchObject({ received: { blocks: 1 }, digest: a.fragments.digest(), refused: [] });
    expect(texts(b)).toEqual(["Kept."]);
  });

  test("forged, damaged and stripped fragments are refused, and the rest of their batch is taken", async () => {
    const { a } = await setUp();
    const stranger = replica();
    await addNote(stranger, "Signed with another key.");
    await addNotes(
      a,
      ["One", "Two", "Three", "Four", "Five"].map((text) => ({ text })),
    );
    const [one, two, three, four, five] = [...a.fragments.all()];
    const forged = flipped(one!.header);
    const refused = await rawPeer(a).call("put", [
      ...stranger.fragments.all(),
      { ...one!, header: forged, id: fragmentIdOf(forged) },
      { ...two!, payload: flipped(two!.payload!) },
      { ...three!, payload: undefined },
      { ...four!, id: five!.id },
      five!,
    ]);
    expect(refused).toHaveLength(5);
    const b = await guest(a);
    expect(await syncOnce(b)).toMatchObject({ refused: [], received: { fragments: 1 } });
    expect(await syncOnce(a)).toMatchObject({ refused: [], sent: { fragments: 4 } });
  });

  test("a block is taken only if a header names it and it matches its hash", async () => {
    const { storage, a } = await setUp();
    const { hash, size } = a.blocks.of(await addNote(a, "A note.", kilobytes(50)))[0]!;
    const junk = {
      offset: 0,
      length: size,
      open: async function* () {
        yield randomBytes(size);
      },
    };
    await expect(rawPeer(a).upload(hash, junk)).rejects.toMatchObject({ code: "NOT_FOUND" });
    await syncOnce(a, { blocks: false });
    await expect(rawPeer(a).upload(hash, junk)).rejects.toMatchObject({ code: "DAMAGED" });
    expect(await storage.blob(a, hash)).toBeUndefined();
    expect(await syncOnce(a)).toMatchObject({ sent: { blocks: 1 } });
  });

  test("a block that rots on the relay is refused, and the next sync of its holder mends it", async () => {
    const { storage, a } = await setUp();
    const note = await addNote(a, "A note.", kilobytes(50));
    await syncOnce(a);
    const hash = hashOf(a, note);
    await storage.tamper(a, hash, flipped((await storage.blob(a, hash))!));
    const b = await guest(a);
    expect(await syncOnce(b)).toMatchObject({ received: { blocks: 0 }, refused: [{ id: hash, by: "replica" }] });
    expect(await syncOnce(a)).toMatchObject({ sent: { blocks: 1 } });
    expect(await fetchBlock(b, note, MODEL)).toBe(true);
  });

  test("a block resumes where the link broke, in both directions", async () => {
    const server = await relay((await newStorage()).options);
    const wire = await link(portOf(server));
    const a = await owner(wire);
    const b = await guest(a);
    const bytes = kilobytes(4000);
    const note = await addNote(a, "A long passage.", bytes);
    wire.breakAfter = { up: 3e6, down: 3e6 };
    await syncOnce(a);
    await syncOnce(b);
    expect((await blockOf(b, note)).equals(bytes)).toBe(true);
    expect(wire.breakAfter).toEqual({ up: Infinity, down: Infinity });
    expect(Math.max(wire.bytes("up"), wire.bytes("down"))).toBeLessThan(5.5e6);
  });

  test("a store at its quota is refused once, still receives, and gets room back by purging", async () => {
    const { a } = await setUp({ limits: { quotaBytes: 100_000 } });
    const b = await guest(a);
    const large = await addNote(a, "A large note.", kilobytes(95));
    await syncOnce(a);
    b.write([{ meta: { kind: "other" } as never, payload: { bytes: kilobytes(20) } }]);
    const refusal = { code: "LIMIT_EXCEEDED", message: expect.stringContaining("quota for a store is 100 kB") };
    await expect(syncOnce(b)).rejects.toMatchObject(refusal);
    expect(texts(b)).toEqual(["A large note."]);
    b.purge([large]);
    expect(await syncOnce(b)).toMatchObject({ refused: [], unsent: 0 });

    await addNote(b, "Another large note.", kilobytes(95));
    expect(await syncOnce(b)).toMatchObject({ refused: [{ what: "block", by: "relay", reason: refusal.message }] });
  });

  test("a watcher gets notes and blocks as they come, also across a restart of the relay", async () => {
    const { server, restart, a } = await setUp();
    const b = await guest(a);
    const waits: number[] = [];
    watching(a);
    const live = watching(b, { onRetry: (_, waitMs) => waits.push(waitMs) });
    await addNote(a, "First.", kilobytes(100));
    await expect.poll(() => b.blocks.usage().count, PATIENCE).toBe(1);
    await server.close();
    await addNote(b, "Written while the relay was down.");
    await expect.poll(() => waits.length, PATIENCE).toBeGreaterThanOrEqual(3);
    expect(waits[2]).toBeGreaterThan(waits[0]!);
    await restart();
    await expect.poll(() => a.notes.count(), PATIENCE).toBe(2);
    expect(await live.end()).toBeUndefined();
  });
}
