/** What a later release wrote is refused by name, and left as it is. Headers and bundles have their own tests. */
import Sqlite from "better-sqlite3";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadEngine } from "../../model/index.ts";
import { fragmentIdOf, openStore, pack } from "../../store/index.ts";
import type { NoteId } from "../../store/index.ts";
import { absorbParcels } from "../../sync/absorb.ts";
import { Transfer } from "../../sync/transfer.ts";
import { bytesUnder, tempFolder, tempMemory, tempStore } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";
import { addBlock, owner, rawPeer, relay, replica } from "../sync/world.ts";

const later = (named: RegExp) => ({ code: "NEWER_FORMAT", message: expect.stringMatching(named) });

test("a store is not verified, repaired, merged or joined into", async () => {
  const path = join(tempFolder(), "store");
  openStore(path, {}).close();
  new Sqlite(join(path, "store.db")).exec("PRAGMA user_version = 2").close();
  const before = bytesUnder(path);
  const [memory, other] = [await tempMemory({ path, create: false }), await tempMemory()];
  const { invite } = await other.invite();
  for (const call of [
    () => memory.verify(),
    () => memory.verify({ repair: true }),
    () => other.merge(path),
    () => memory.join(invite),
  ]) {
    await expect(call()).rejects.toMatchObject(later(/store\.db has format 2/));
  }
  expect(bytesUnder(path).equals(before)).toBe(true);
});

test("a fragment is listed as refused, by a replica and by a relay", async () => {
  const store = await owner(await relay());
  const signed = Buffer.of(2, 0x90);
  const header = Buffer.concat([signed, store.keys.sign(signed)]);
  const parcel = { id: fragmentIdOf(header), header };
  const refusal = [{ id: parcel.id, reason: expect.stringContaining("fragment has format 2") }];
  expect(await rawPeer(store).call("put", [parcel])).toMatchObject(refusal);
  const transfer = new Transfer(store, {});
  absorbParcels(transfer, [parcel]);
  expect([transfer.intake().refused, store.fragments.size]).toMatchObject([refusal, 0]);
});

test("an invite founds nothing", async () => {
  const memory = await tempMemory({ create: false });
  await expect(memory.join("masread2:AAAA")).rejects.toMatchObject(later(/invite has format 2/));
  expect(memory.exists).toBe(false);
});

test("a protocol is named by the relay", async () => {
  const { url } = await relay();
  const response = await fetch(`${url}/v2/stores/${replica().keys.id}/log`, { method: "POST", body: pack(0) });
  expect([response.status, await response.text()]).toEqual([
    426,
    expect.stringMatching(/protocol 1, and this replica 2/),
  ]);
});

test("a block is neither read nor dropped, whether its layout or its recipe is new", async () => {
  const model = await tinyQwen3();
  const engine = await loadEngine(model);
  const [block, { fingerprint }] = [await engine.encode("Pump 7 is offline."), engine];
  await engine.close();
  const forms = [
    [Buffer.from(block).fill(6, 0, 1), fingerprint, /block has format 6\/8/],
    [block, fingerprint.replace(/\d+$/, "99"), /has format \d+-99/],
  ] as const;
  for (const [bytes, maker, named] of forms) {
    const store = tempStore(undefined, { latentOnly: true });
    const memory = await tempMemory({ path: store.folder, model });
    const id = (await memory.add("Pump 7 is offline.")).ids[0] as NoteId;
    // Its own block gives way to the later release's.
    store.blocks.drop(store.blocks.of(id)[0]!.hash);
    store.db.run("UPDATE note_fragments SET block = NULL");
    await addBlock(store, id, bytes, maker);
    await expect(memory.ask("Which pump is offline?")).rejects.toMatchObject(later(named));
    expect(await store.blocks.read(store.blocks.of(id)[0]!)).toEqual(bytes);
  }
});
