/** Peers and relays that do not play by the rules. */
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { WebsocketProvider } from "y-websocket";
import { Doc } from "yjs";
import { readHeader, writeHeader } from "../../store/header.ts";
import { Database, fragmentIdOf, openStore } from "../../store/index.ts";
import type { Store } from "../../store/index.ts";
import { syncOnce } from "../../sync/index.ts";
import { loadRemote } from "../../sync/remote.ts";
import { addNote, addNotes, closing, flipped, folder, guest, idsOf, owner, PATIENCE, rawPeer, relay } from "./world.ts";
import { texts, watching } from "./world.ts";

function socketClass(store: Store, token = loadRemote(store)!.token) {
  return class extends WebSocket {
    constructor(url = `${loadRemote(store)!.url.replace("http", "ws")}/v1/stores/${store.keys.id}/live`) {
      super(url, { headers: { authorization: `Bearer ${token}` } });
    }
  };
}

async function stockClient(store: Store) {
  const doc = new Doc();
  const url = `${loadRemote(store)!.url.replace("http", "ws")}/v1/stores`;
  const options = { WebSocketPolyfill: socketClass(store) as never, disableBc: true };
  const provider = new WebsocketProvider(url, `${store.keys.id}/live`, doc, options);
  onTestFinished(() => [provider, doc].forEach((part) => part.destroy()));
  await expect.poll(() => provider.synced, PATIENCE).toBe(true);
  return doc.getArray<string[]>("announcements");
}

test("a peer that deletes and overwrites Yjs entries changes nothing for the others", async () => {
  const a = await owner(await relay());
  const b = await guest(a);
  watching(b);
  const [vandal, witness] = [await stockClient(a), await stockClient(a)];
  await addNote(a, "First.").then(() => syncOnce(a));
  await expect.poll(() => vandal.toArray(), PATIENCE).toEqual([idsOf(a)]);
  vandal.delete(0);
  vandal.push([["f".repeat(64)]]);
  await addNote(a, "Second.").then(() => syncOnce(a));
  await expect.poll(() => texts(b), PATIENCE).toEqual(["First.", "Second."]);
  for (const packs of [witness, await stockClient(a)]) {
    await expect.poll(() => packs.toArray().flat(), PATIENCE).toEqual(idsOf(a));
  }
});

test("a socket needs a token, and is closed for a malformed or oversized message", async () => {
  const a = await owner(await relay());
  await expect(once(new (socketClass(a, "wrong"))(), "open")).rejects.toThrow("401");
  for (const [message, code] of [
    [Buffer.of(0, 0, 200), 4400],
    [Buffer.alloc(100_000), 1009],
  ] as const) {
    const socket = new (socketClass(a))();
    await once(socket, "open");
    socket.send(message);
    expect((await once(socket, "close"))[0]).toBe(code);
  }
  await expect(syncOnce(a)).resolves.toMatchObject({ refused: [] });
});

test("a signed fragment that does not open is reported, and holds up nothing", async () => {
  const a = await owner(await relay());
  await addNote(a, "Before.").then(() => syncOnce(a));
  const names = readHeader([...a.fragments.all()][0]!.header);
  const header = writeHeader({ purges: [], sealed: flipped(names.sealed) }, a.keys);
  const id = fragmentIdOf(header);
  expect(await rawPeer(a).call("put", [{ id, header }])).toEqual([]);
  const b = await guest(a);
  await addNote(b, "After.");
  for (const store of [b, a, b]) {
    expect(await syncOnce(store)).toMatchObject({ refused: [{ id, by: "replica" }], unsent: 0 });
    expect(texts(store)).toEqual(["After.", "Before."]);
  }
});

test("a fragment that the relay damages or strips is reported until the relay has it whole again", async () => {
  const data = folder();
  const a = await owner(await relay({ data }));
  await addNotes(
    a,
    ["One", "Two", "Three"].map((text) => ({ text })),
  );
  await syncOnce(a);
  const db = new Database(join(data, "relay.db"), 1);
  onTestFinished(() => db.close());
  const [one, two] = [...a.fragments.all()];
  const setPayload = (id: string, payload: Uint8Array | null) =>
    db.run("UPDATE fragments SET payload = ? WHERE id = ?", payload, id);
  setPayload(one!.id, flipped(one!.payload!));
  setPayload(two!.id, null);
  const b = await guest(a);
  expect((await syncOnce(b)).refused).toHaveLength(2);
  expect(texts(b)).toEqual(["Three"]);
  for (const { id, payload } of [one!, two!]) setPayload(id, payload!);
  expect(await syncOnce(b)).toMatchObject({ refused: [], digest: a.fragments.digest() });
});

test("a fragment that rotted here stays unsent and is named, while the rest goes", async () => {
  const a = await owner(await relay());
  await addNotes(a, [{ text: "Rotten" }, { text: "Sound" }]);
  const { id, payload } = [...a.fragments.all()][0]!;
  a.db.run("UPDATE fragments SET payload = ? WHERE id = ?", flipped(payload!), id);
  expect(await syncOnce(a)).toMatchObject({ sent: { fragments: 1 }, refused: [{ id, by: "relay" }], unsent: 1 });
});

test("a relay whose digest does not fit its log is never reported as in sync", async () => {
  const data = folder();
  const a = await owner(await relay({ data }));
  await addNotes(
    a,
    ["One", "Two", "Three", "Four", "Five"].map((text) => ({ text })),
  );
  await syncOnce(a);
  const db = new Database(join(data, "relay.db"), 1);
  db.run("DELETE FROM fragments WHERE seq = 2");
  db.close();
  const b = await guest(a);
  await expect(syncOnce(b)).rejects.toMatchObject({ code: "DAMAGED" });
  expect(b.notes.count()).toBe(4);
});

test("a watch sends what another connection writes to its folder", async () => {
  const a = await owner(await relay());
  const sent: number[] = [];
  watching(a, { onSync: (report) => sent.push(report.sent.fragments) });
  await expect.poll(() => sent, PATIENCE).toEqual([0]);
  await addNote(closing(openStore(a.folder)), "From beside.");
  await expect.poll(() => sent, PATIENCE).toEqual([0, 1]);
});
