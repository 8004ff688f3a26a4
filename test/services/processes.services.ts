import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openStore } from "../../store/index.ts";
import type { NoteId } from "../../store/index.ts";
import { syncOnce } from "../../sync/index.ts";
import { addNote, folder, guest, kilobytes, owner, watching, verifyStore } from "../sync/world.ts";
import { launch, relayProcess } from "./processes.ts";
import { kill } from "./servers.ts";

const ROUNDS = 100;

test(`kill -9 of a writer and its relay loses nothing that was acknowledged (${ROUNDS} rounds)`, async () => {
  const data = folder();
  let relay = await relayProcess({ data });
  const founder = await owner(relay);
  const witness = await guest(founder);
  const path = founder.folder;
  // With no connection left open, whoever comes after a kill has to recover the database.
  founder.close();

  // Half of the kills come right on an acknowledgement, and the others anywhere in the next write or sync.
  const delays = fc.sample(fc.oneof(fc.constant(0), fc.noBias(fc.nat(80))), { seed: 9, numRuns: ROUNDS });
  for (const delay of delays) {
    const writer = launch("writer.mjs", { path, url: relay.url });
    const acknowledged = { written: [] as NoteId[], synced: [] as NoteId[] };
    let killing: Promise<unknown> | undefined;
    const killBoth = () => Promise.all([kill(relay.child), kill(writer)]);
    for await (const line of createInterface(writer.stdout!)) {
      const [stage, note] = line.split(" ") as ["written" | "synced", NoteId];
      acknowledged[stage].push(note);
      if (stage === "synced") killing ??= delay ? sleep(delay).then(killBoth) : killBoth();
    }
    await killing;
    expect(writer.signalCode).toBe("SIGKILL");

    // The witness asks before any writer could refill the relay.
    relay = await relayProcess({ data });
    expect((await syncOnce(witness, { url: relay.url })).refused).toEqual([]);
    expect(acknowledged.synced.filter((note) => witness.blocks.of(note).length === 0)).toEqual([]);
    const store = openStore(path);
    const lost = acknowledged.written.filter((note) => store.blocks.of(note).length === 0);
    store.close();
    expect(lost).toEqual([]);
  }

  const store = openStore(path);
  const { digest } = await syncOnce(store, { url: relay.url });
  expect(await syncOnce(witness)).toMatchObject({ digest });
  expect(witness.notes.count()).toBeGreaterThanOrEqual(ROUNDS);
  expect([await verifyStore(store), await verifyStore(witness)]).toEqual([[], []]);
  store.close();
});

test("an empty replica joins a store with 40 blocks of 5 MB, in less memory than they take", async () => {
  const a = await owner(await relayProcess({ data: folder() }));
  for (let n = 0; n < 40; n++) await addNote(a, `Passage ${n}.`, kilobytes(5000));
  await syncOnce(a);
  const joiner = launch("joiner.mjs", { path: (await guest(a)).folder });
  const [{ blocks, growth }] = await once(joiner, "message");
  expect(blocks).toBe(40);
  expect(growth).toBeLessThan(120e6);
});

test("a relay that is closed lets its live clients go, and its process ends by itself", async () => {
  const relay = await relayProcess({ data: folder() });
  const store = await owner(relay);
  await new Promise((onSync) => watching(store, { onSync }));
  relay.child.kill("SIGTERM");
  expect(await once(relay.child, "exit")).toEqual([0, null]);
});
