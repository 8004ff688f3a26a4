import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { toMasreadError } from "../../errors.ts";
import type { NoteId, Store } from "../../store/index.ts";
import {
  BUILT_LIBRARY,
  bytesUnder,
  deliver,
  flipByte,
  runNode,
  tempFolder,
  tempMemory,
  tempReplica,
} from "../fixtures.ts";

const DEFER = { defer: true };

/** Adds `count` notes one by one, and prints each id once it is acknowledged. */
const writer = (path: string, name: string, count: number) => [
  "--input-type=module",
  "--eval",
  `const { openMemory } = await import(${JSON.stringify(BUILT_LIBRARY)});
   const memory = await openMemory({ path: ${JSON.stringify(path)} });
   for (let i = 0; i < ${count}; i++) console.log((await memory.add("${name} wrote note " + i, { defer: true })).ids[0]);`,
];

/** The store never looks inside a block, so any bytes serve. */
const giveBlock = (store: Store, note: string) =>
  store.blocks.stage({ note: note as NoteId, model: "m", bytes: Buffer.alloc(972) }, (staged) =>
    store.blocks.adopt(staged),
  );

describe("acknowledged notes", () => {
  test("of two processes that start one folder together are all there", async () => {
    const path = join(tempFolder(), "store");
    const runs = await Promise.all(["first", "second"].map((name) => runNode(writer(path, name, 25))));
    expect(runs.map(({ stderr }) => stderr)).toEqual(["", ""]);
    expect(await (await tempMemory({ path })).verify()).toMatchObject({ notes: 50, ok: true });
  });

  test("survive kill -9 in the middle of writing", async () => {
    const path = join(tempFolder(), "store");
    let printed = "";
    for (let round = 0; round < 6; round++) {
      const child = spawn(process.execPath, writer(path, `round${round}`, Infinity), {
        stdio: ["ignore", "pipe", "inherit"],
      });
      child.stdout.on("data", (chunk) => (printed += chunk));
      await once(child.stdout, "data");
      setTimeout(() => child.kill("SIGKILL"), 7 * round);
      await once(child, "close");
    }
    const memory = await tempMemory({ path });
    const acknowledged = printed.match(/^\w{32}$/gm)!;
    expect((await memory.list()).notes.map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
    expect((await memory.verify()).problems).toEqual([]);
  });

  test("survive a full disk, and writing goes on when there is room", async () => {
    const { memory, store } = await tempReplica();
    await memory.add("Pump 7 is offline.", DEFER);
    const large = {
      meta: { kind: "retraction" as const, notes: [], reason: "forgotten" as const },
      payload: { a: "a".repeat(1e6) },
    };
    store.db.exec(`PRAGMA max_page_count = ${store.db.value<number>("PRAGMA page_count")! + 10}`);
    const failure = await Promise.resolve()
      .then(() => store.write([large]))
      .catch(toMasreadError);
    expect(failure).toMatchObject({ code: "DISK_FULL" });
    store.db.exec("PRAGMA max_page_count = 1000000");
    store.write([large]);
    expect(await memory.verify()).toMatchObject({ ok: true, notes: 1, fragments: 2 });
  });
});

describe("a purge", () => {
  test("leaves none of the note's blobs, tags or readings on disk, of any generation", async () => {
    const { memory, store } = await tempReplica();
    await memory.add("Pump 7 is offline.", DEFER);
    const tagsBefore = store.db.values("SELECT tag FROM postings");
    await memory.forget((await memory.add("The vault code is 4410.", DEFER)).ids);
    const [id] = (await memory.add("The vault code is 4410.", DEFER)).ids as NoteId[];
    await giveBlock(store, id!);
    store.readings.set(id!, "m", "The vault code is 4410.");
    const tags = store.db.values<number>("SELECT tag FROM postings").filter((tag) => !tagsBefore.includes(tag));
    const traces = [
      ...[...store.fragments.all()]
        .slice(1)
        .flatMap(({ payload }) => (payload ? [Buffer.from(payload).subarray(0, 32)] : [])),
      store.db.value<Buffer>("SELECT sealed FROM readings")!,
      // SQLite stores integers big-endian, so the low six bytes are there however wide the column is.
      ...tags.map((tag) => Buffer.from(tag.toString(16).padStart(16, "0"), "hex").subarray(2)),
    ];
    const found = () => traces.filter((trace) => bytesUnder(store.folder).includes(trace));
    expect(found()).toEqual(traces);

    await memory.forget(id!, { purge: true });
    expect(found()).toEqual([]);
    expect(readdirSync(join(store.folder, "blocks"))).toEqual([]);
    expect(await memory.show(id!)).toMatchObject({ state: "purged", text: null });
    expect(await memory.verify()).toMatchObject({ ok: true, notes: 1 });
  });

  test("also takes a fragment of the note that its author never saw", async () => {
    const a = await tempReplica();
    const stale = await tempReplica(a);
    await stale.memory.add("The vault code is 4410.", DEFER);
    await a.memory.forget((await a.memory.add("The vault code is 4410.", DEFER)).ids, { purge: true });
    deliver(stale.store, a.store);
    deliver(a.store, stale.store);
    for (const { store, memory } of [a, stale]) {
      expect([...store.fragments.all()].filter(({ payload }) => payload)).toEqual([]);
      expect((await memory.recall("vault code")).notes).toEqual([]);
    }
  });

  test("removes a block file that a crash left without a row", async () => {
    const { memory, store } = await tempReplica();
    const { ids } = await memory.add("The vault code is 4410.", DEFER);
    writeFileSync(join(store.folder, "blocks", "0".repeat(64)), "sealed");
    writeFileSync(join(store.folder, "staging", `${ids[0]}-unfinished`), "sealed");
    await memory.forget(ids, { purge: true });
    expect(["blocks", "staging"].flatMap((name) => readdirSync(join(store.folder, name)))).toEqual([]);
  });

  test("works on a note whose payload is damaged", async () => {
    const { memory, store } = await tempReplica();
    const { ids } = await memory.add("The vault code is 4410.", DEFER);
    store.db.exec("UPDATE fragments SET payload = zeroblob(90)");
    await memory.forget(ids, { purge: true });
    expect(store.db.rows("SELECT * FROM postings")).toEqual([]);
    expect(await memory.verify()).toMatchObject({ problems: [], notes: 0 });
  });
});

test("the disk budget drops the blocks of forgotten notes first, then the least recently read", async () => {
  const { memory, store } = await tempReplica();
  const { ids } = await memory.add(["first", "second", "third", "fourth"], DEFER);
  for (const id of ids) await giveBlock(store, id);
  store.db.exec("UPDATE held_blocks SET used = 0");
  await store.blocks.read(store.blocks.of(ids[0] as NoteId)[0]!);
  await store.blocks.read(store.blocks.of(ids[3] as NoteId)[0]!);
  await memory.forget(ids[3]!);
  const held = () => ids.map((id) => store.blocks.of(id as NoteId).length);
  await memory.init({ diskBudget: 3000 });
  expect(held()).toEqual([1, 1, 1, 0]);
  await memory.init({ diskBudget: 1000 });
  expect(held()).toEqual([1, 0, 0, 0]);
  expect(readdirSync(join(store.folder, "blocks"))).toHaveLength(1);
});

test("verify names each damaged header, payload and block", async () => {
  const { memory, store } = await tempReplica();
  const { ids } = await memory.add(["first", "second", "third", "fourth"], DEFER);
  for (const id of ids) await giveBlock(store, id);
  expect((await memory.verify()).ok).toBe(true);
  const [flipped, missing] = store.blocks.all().map(({ hash }) => store.blocks.path(hash));
  flipByte(flipped!);
  rmSync(missing!);
  store.db.exec(`UPDATE fragments SET header = zeroblob(200) WHERE seq = 1;
    UPDATE fragments SET payload = zeroblob(90) WHERE seq = 2; UPDATE fragments SET payload = NULL WHERE seq = 3`);
  const fragments = [...store.fragments.all()].slice(0, 3).map(({ id }) => `fragment ${id}`);
  const { ok, problems } = await memory.verify();
  expect([ok, ...problems.map(({ where }) => where)]).toEqual([false, ...fragments, flipped, missing]);
});
