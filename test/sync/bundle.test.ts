import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { exportBundle, importBundle } from "../../sync/index.ts";
import {
  addNote,
  blockOf,
  bytesUnder,
  flipped,
  folder,
  kilobytes,
  replica,
  sibling,
  texts,
  verifyStore,
} from "./world.ts";

async function exported(blockKilobytes = 2) {
  const store = replica();
  const bytes = kilobytes(blockKilobytes);
  const note = await addNote(store, "Pump 7 is offline.", bytes);
  const path = join(folder(), "notes.bundle");
  const moved = await exportBundle(store, path);
  return { store, bytes, note, path, moved };
}

test("a bundle carries notes and blocks, shows none of their words, and adds nothing the second time", async () => {
  const { store, bytes, note, path, moved } = await exported(2500);
  const file = readFileSync(path);
  expect(moved).toEqual({ fragments: 2, blocks: 1, bytes: file.length });
  expect(["offline", note, bytes.subarray(0, 16)].filter((clue) => file.includes(clue))).toEqual([]);
  const other = sibling(store);
  const digest = store.fragments.digest();
  expect(await importBundle(other, path)).toMatchObject({ received: { fragments: 2, blocks: 1 }, digest });
  expect((await blockOf(other, note)).equals(bytes)).toBe(true);
  expect(await importBundle(other, path)).toMatchObject({ received: { bytes: 0 }, refused: [] });
});

test("without blocks, a bundle is small and its notes are whole", async () => {
  const { store, path } = await exported(500);
  expect((await exportBundle(store, path, { blocks: false })).bytes).toBeLessThan(5000);
  const other = sibling(store);
  await importBundle(other, path);
  expect(texts(other)).toEqual(["Pump 7 is offline."]);
});

test("a purge travels in a bundle, and an old bundle does not bring the note back", async () => {
  const { store, note, path } = await exported();
  const other = sibling(store);
  await importBundle(other, path);
  const payload = Buffer.from([...store.fragments.all()][0]!.payload!.subarray(0, 32));
  store.purge([note]);
  await exportBundle(store, `${path}2`);
  expect(bytesUnder(other.folder).includes(payload)).toBe(true);
  for (const bundle of [`${path}2`, path]) await importBundle(other, bundle);
  expect([texts(other), other.blocks.all(), bytesUnder(other.folder).includes(payload)]).toEqual([[], [], false]);
});

test("a flipped byte or a cut anywhere is noticed, and nothing damaged gets in", async () => {
  const { store, path } = await exported(1);
  const whole = readFileSync(path);
  const noticed = fc.asyncProperty(fc.noBias(fc.nat(whole.length - 1)), fc.boolean(), async (at, cut) => {
    writeFileSync(path, cut ? whole.subarray(0, at) : flipped(whole, at));
    const other = sibling(store);
    const outcome = await importBundle(other, path).then(
      ({ refused }) => refused[0]?.what,
      (error: { code: string }) => error.code,
    );
    expect(["block", "DAMAGED", "INVALID_INPUT", "WRONG_KEY"]).toContain(outcome);
    expect(await verifyStore(other)).toEqual([]);
  });
  await fc.assert(noticed, { seed: 1, numRuns: 30 });
});

test("another store's bundle, a later format, and what is no bundle are each refused by name", async () => {
  const { store, path } = await exported();
  await expect(importBundle(replica(), path)).rejects.toMatchObject({ code: "WRONG_KEY" });
  writeFileSync(path, readFileSync(path).fill(9, 15, 16));
  await expect(importBundle(store, path)).rejects.toMatchObject({ code: "NEWER_FORMAT" });
  writeFileSync(path, '{"text": "A note."}\n'.repeat(9));
  for (const wrong of [path, dirname(path), `${path}.missing`]) {
    await expect(importBundle(store, wrong)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  }
});

test("an export that is stopped leaves the earlier file as it was", async () => {
  const { store, path } = await exported();
  const before = readFileSync(path);
  const stop = new AbortController();
  const stopped = exportBundle(store, path, { signal: stop.signal, onProgress: () => stop.abort() });
  await expect(stopped).rejects.toMatchObject({ code: "ABORTED" });
  expect([readdirSync(dirname(path)), readFileSync(path)]).toEqual([["notes.bundle"], before]);
});
