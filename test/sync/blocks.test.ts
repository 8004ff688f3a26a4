import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fetchBlock, syncOnce } from "../../sync/index.ts";
import { loadRemote } from "../../sync/remote.ts";
import { link } from "./link.ts";
import { addBlock, addNote, addNotes, blockOf, guest, kilobytes, MODEL, owner, PATIENCE, portOf } from "./world.ts";
import { rawPeer, relay, sibling, watching } from "./world.ts";

/** An owner whose notes each have a block of 100 kB on the relay, oldest first, and an empty guest. */
async function stocked(count: number) {
  const server = await relay();
  const wire = await link(portOf(server));
  const a = await owner(wire);
  const notes = await addNotes(
    a,
    Array.from({ length: count }, (_, at) => ({ text: `Note ${at}.`, at })),
  );
  for (const note of notes) await addBlock(a, note, kilobytes(100));
  await syncOnce(a);
  return { server, wire, a, notes, b: await guest(a) };
}

test("a replica mirrors the newest blocks up to its budget, fetches others on demand, and never churns", async () => {
  const { b, notes } = await stocked(4);
  const held = () => notes.map((note) => b.blocks.of(note).length);
  b.settings.update({ diskBudget: 250_000 });
  await syncOnce(b);
  expect(held()).toEqual([0, 0, 1, 1]);
  expect(await fetchBlock(b, notes[0]!, MODEL)).toBe(true);
  expect([held()[0], b.blocks.usage().count]).toEqual([1, 2]);
  expect(await syncOnce(b)).toMatchObject({ received: { bytes: 0 } });
  // Room that an eviction made is not filled with what was evicted.
  b.blocks.trim(0);
  await syncOnce(b);
  expect(held()).toEqual([0, 1, 0, 0]);
});

test("only named blocks of live notes and of the wanted model travel", async () => {
  const { a, b, notes } = await stocked(2);
  await addBlock(a, notes[0]!, kilobytes(1), "model-b");
  a.retract([notes[1]!], "forgotten");
  const local = await addNote(a, "Its block is in no fragment.");
  await a.blocks.stage({ note: local, model: MODEL, bytes: kilobytes(1) }, (block) => a.blocks.adopt(block));
  expect(await syncOnce(a)).toMatchObject({ sent: { blocks: 1 }, refused: [] });
  expect(await syncOnce(b, { blocks: false })).toMatchObject({ received: { blocks: 0 }, digest: a.fragments.digest() });
  await syncOnce(b, { models: ["model-b"] });
  expect(b.blocks.all()).toMatchObject([{ note: notes[0], model: "model-b" }]);
  expect(await syncOnce(b)).toMatchObject({ received: { blocks: 1 } });
});

test("a block that was evicted before any sync is nowhere, which stops nothing", async () => {
  const { a, b } = await stocked(1);
  const note = await addNote(a, "Evicted early.", kilobytes(10));
  a.blocks.trim(0);
  expect(await syncOnce(a)).toMatchObject({ sent: { blocks: 0 }, refused: [] });
  expect(await syncOnce(b)).toMatchObject({ received: { blocks: 1 }, refused: [] });
  expect(await fetchBlock(b, note, MODEL)).toBe(false);
});

test("a fetch says no when there is no relay, when it is down, and when it is silent", async () => {
  const { server, wire, a, b, notes } = await stocked(1);
  await syncOnce(b, { blocks: false });
  expect(await fetchBlock(sibling(a), notes[0]!, MODEL)).toBe(false);
  const c = await guest(a);
  await syncOnce(c, { blocks: false });
  wire.silent = true;
  expect(await fetchBlock(b, notes[0]!, MODEL)).toBe(false);
  // The next read does not wait for the relay again.
  wire.silent = false;
  expect(await fetchBlock(b, notes[0]!, MODEL)).toBe(false);
  await server.close();
  expect(await fetchBlock(c, notes[0]!, MODEL)).toBe(false);
});

test("a wrong part from an earlier attempt, and a second process on the same block, do no harm", async () => {
  const { a, b, notes } = await stocked(2);
  await syncOnce(b, { blocks: false });
  writeFileSync(b.blocks.partialPath(b.blocks.absent(notes[0]!)[0]!), kilobytes(40));
  expect(await Promise.all([0, 1, 1].map((n) => fetchBlock(b, notes[n]!, MODEL)))).toEqual([true, true, true]);
  for (const note of notes) expect((await blockOf(b, note)).equals(await blockOf(a, note))).toBe(true);
  expect(readdirSync(join(b.folder, "staging"))).toEqual([]);
});

test("an upload resumes although the relay has not yet noticed that the first one broke", async () => {
  const { server, a } = await stocked(0);
  const { hash, size } = a.blocks.of(await addNote(a, "A note.", kilobytes(100)))[0]!;
  await syncOnce(a, { blocks: false });
  const headers = { authorization: `Bearer ${loadRemote(a)!.token}`, "content-length": size };
  const stalled = request(`${server.url}/v1/stores/${a.keys.id}/blocks/${hash}`, { method: "PUT", headers });
  onTestFinished(async () => {
    await once(stalled.destroy(), "error");
  });
  stalled.write(readFileSync(a.blocks.path(hash)).subarray(0, 60_000));
  await expect.poll(() => rawPeer(a).call("offset", hash), PATIENCE).toBe(60_000);
  expect(await syncOnce(a)).toMatchObject({ sent: { blocks: 1, bytes: size - 60_000 } });
});

test("on a link of 200 kB/s, notes are searchable while their blocks are still on the way", async () => {
  const { server, wire, a, b } = await stocked(0);
  await syncOnce(a, { url: server.url });
  await addNote(a, "It has a large block.", kilobytes(5000));
  await syncOnce(a);
  wire.bytesPerSecond = 200_000;
  let received = 0;
  const live = watching(b, { onProgress: ({ unit, done }) => unit === "bytes" && (received = done) });
  await expect.poll(() => received, PATIENCE).toBeGreaterThan(0);
  await addNote(a, "It comes later.").then(() => syncOnce(a));
  await expect.poll(() => b.notes.count(), PATIENCE).toBe(2);
  expect(b.blocks.usage().count).toBe(0);
  await live.end();
  wire.bytesPerSecond = Infinity;
  const rest = (await syncOnce(b)).received;
  expect([rest.blocks, rest.bytes < a.blocks.usage().bytes]).toEqual([1, true]);
});
