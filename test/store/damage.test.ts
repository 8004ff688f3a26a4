import fc from "fast-check";
import { randomBytes } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openMemory } from "../../index.ts";
import type { Memory } from "../../index.ts";
import type { NoteId, Store } from "../../store/index.ts";
import { commandIn, flipByte, tempFolder, tempMemory, tempStore } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";
import { addBlock, ADMIN, folder, portOf, relay, SCRATCH } from "../sync/world.ts";

const DEFER = { defer: true };
const REPAIR = { repair: true };
const RUNS = 25 * Number(process.env["FUZZ_SCALE"] ?? 1);
/** Never on this machine, so that no repair loads a model. */
const NO_MODEL = "/no/such/model.gguf";

const reopen = (path: string, model = NO_MODEL) => tempMemory({ path, model, create: false });

function copyOf(path: string) {
  const copy = join(folder(SCRATCH), "store");
  cpSync(path, copy, { recursive: true });
  return copy;
}

/** Each kind of fragment. `crashed` is the folder as a kill leaves it, with all of that in the log. */
async function filled(url?: string) {
  const store = tempStore(join(folder(SCRATCH), "store"), { diskBudget: 7e9 });
  const memory = await reopen(store.folder);
  // A purge empties the log, so it comes first.
  await memory.forget((await memory.add("The vault code is 1881.", DEFER)).ids, { purge: true });
  const long = Array.from({ length: 150 }, (_, i) => `Valve${i} feeds tank${i}.`).join(" ");
  const { ids } = await memory.add(["Pump 7 is offline.", "Gate code is 4410.", "Road 5 is shut.", long], DEFER);
  await memory.add({ text: "Gate code is 9027.", replaces: [ids[1]!] }, DEFER);
  await memory.forget(ids[2]!);
  await memory.sketch(join(tempFolder({ "a.csv": "user\nann\nbo\n" }), "a.csv"), { stream: "users", id: "user" });
  await memory.state.set("x", 4);
  await addBlock(store, ids[0] as NoteId, randomBytes(900));
  if (url) await memory.sync({ url, create: ADMIN });
  const before = await contentOf(memory);
  const crashed = copyOf(store.folder);
  await memory.close();
  const payloadOf = (id: string) => store.db.value<Buffer>(PAYLOAD, id)!;
  const payloads = ids.map(payloadOf);
  store.close();
  return { path: store.folder, crashed, ids, payloads, before };
}

const PAYLOAD = "SELECT payload FROM fragments JOIN notes ON card = fragments.id WHERE notes.id = ?";

async function contentOf(memory: Memory) {
  const { digest, disk, blocks, streams, relay } = await memory.status();
  return {
    digest,
    budget: disk.budget,
    blocks,
    relay: relay?.url,
    texts: (await memory.list()).notes.map(({ text }) => text),
    recalled: (await memory.recall("gate code")).notes.map(({ text, score }) => [text, score]),
    users: streams.length > 0 ? (await memory.count("users")).distinct : 0,
    values: (await memory.state.get()).values,
  };
}

function flipWithin(path: string, bytes: Uint8Array) {
  const file = readFileSync(path);
  const sought = Buffer.from(bytes.subarray(0, 24));
  expect(file.includes(sought)).toBe(true);
  for (let at = file.indexOf(sought); at >= 0; at = file.indexOf(sought, at + 1)) file[at + sought.length - 1]! ^= 1;
  writeFileSync(path, file);
}

const halve = (path: string) => truncateSync(path, readFileSync(path).length >> 1);
const HARMS = { "cut short": halve, emptied: (path: string) => truncateSync(path, 0), missing: rmSync };

describe("a damaged payload", () => {
  test("leaves the other notes readable, and is named by each read", async () => {
    const { path, ids, payloads } = await filled();
    flipWithin(join(path, "store.db"), payloads[0]!);
    const memory = await reopen(path);
    expect(await memory.recall("pump gate")).toMatchObject({
      notes: [{ text: "Gate code is 9027." }],
      damaged: [ids[0]],
    });
    await expect(memory.show(ids[0]!)).rejects.toThrow(/damaged.*verify --repair/);
    const listed = await commandIn(path)("list", "--store", path);
    expect([listed.code, listed.stdout, listed.stderr]).toEqual([
      1,
      expect.stringContaining("9027"),
      expect.stringContaining(`1 damaged note: ${ids[0]!.slice(0, 12)}`),
    ]);
    expect((await memory.verify()).problems).toMatchObject([{ message: expect.stringContaining(ids[0]!) }]);
  });

  test("that is nowhere else is reported lost, and a bundle can still bring it back", async () => {
    const { path, ids, payloads, before } = await filled();
    const bundle = join(tempFolder(), "backup");
    await (await reopen(copyOf(path))).export(bundle, { blocks: false });
    flipWithin(join(path, "store.db"), payloads[0]!);
    const memory = await reopen(path);
    const { ok, problems, repair } = await memory.verify(REPAIR);
    expect([ok, problems, repair!.lost]).toEqual([false, [], [expect.stringMatching(`^Note ${ids[0]} at 20`)]]);
    expect(readdirSync(repair!.kept!)).toEqual(expect.arrayContaining(["store.db", "lost.txt"]));
    expect((await memory.verify()).ok).toBe(true);
    expect((await memory.sync({ url: (await relay()).url, create: ADMIN })).refused).toEqual([]);

    await memory.import(bundle, { blocks: false });
    expect(await contentOf(memory)).toMatchObject({ texts: before.texts, digest: before.digest, blocks: 1 });
    await memory.forget(ids[0]!, { purge: true });
    expect(existsSync(repair!.kept!)).toBe(false);
  });

  test("of a passage comes back when its file is added again", async () => {
    const root = tempFolder({ "a.md": "Pump 7 is offline." });
    const store = tempStore(join(root, ".masread"));
    const memory = await reopen(store.folder);
    const { ids } = await memory.add({ files: [join(root, "a.md")] }, DEFER);
    store.db.exec("UPDATE fragments SET payload = zeroblob(90)");
    store.db.scrub();
    await memory.verify(REPAIR);
    expect(await memory.add({ files: [join(root, "a.md")] }, DEFER)).toMatchObject({ ids, added: 1 });
    expect(await memory.verify()).toMatchObject({ ok: true, notes: 1 });
  });
});

describe.each(Object.entries(HARMS))("when it is %s,", (_, harm) => {
  test.each(["store.db", "store.db-wal"])("%s is named, and comes back whole from the relay", async (file) => {
    const { path, crashed, before } = await filled((await relay()).url);
    const damaged = file === "store.db" ? path : crashed;
    harm(join(damaged, file));
    const memory = await reopen(damaged);
    await expect(memory.add("More.", DEFER)).rejects.toMatchObject({ code: "DAMAGED" });
    expect(await memory.verify()).toMatchObject({ ok: false, problems: [{ where: "store.db" }] });
    expect(await memory.verify(REPAIR)).toMatchObject({ ok: true, repair: { lost: [], kept: null } });
    expect(await contentOf(memory)).toEqual(before);
  });

  test.each(["settings", "roll", ".gitignore", "store.db-shm"])("%s is made again on opening", async (file) => {
    const { crashed, before } = await filled();
    harm(join(crashed, file));
    const memory = await reopen(crashed);
    expect([(await memory.verify()).ok, await contentOf(memory)]).toEqual([true, before]);
    expect(readFileSync(join(crashed, file)).length).toBeGreaterThan(0);
  });

  test("the key is named, nothing is touched, and an invite restores it", async () => {
    const { path, before } = await filled();
    const { invite } = await (await reopen(copyOf(path))).invite();
    const database = readFileSync(join(path, "store.db"));
    harm(join(path, "key"));
    const memory = await reopen(path);
    expect(await memory.verify(REPAIR)).toMatchObject({ ok: false, problems: [{ where: "key" }] });
    await expect(memory.join((await (await tempMemory()).invite()).invite)).rejects.toMatchObject({
      code: "WRONG_KEY",
    });
    expect(readFileSync(join(path, "store.db")).equals(database)).toBe(true);
    await memory.join(invite);
    expect(await contentOf(memory)).toEqual(before);
  });
});

test("a key with one wrong character is corrected", async () => {
  const { path, before } = await filled();
  const key = readFileSync(join(path, "key"));
  for (const [at, wrong] of [
    [17, key[17] === 48 ? "1" : "0"],
    [40, "\xff"],
    [64, "J"],
  ] as const) {
    writeFileSync(join(path, "key"), Buffer.from(key).fill(wrong, at, at + 1, "latin1"));
    const memory = await reopen(path);
    expect((await memory.verify()).problems).toMatchObject([{ where: "key" }]);
    expect((await memory.verify(REPAIR)).ok).toBe(true);
    expect([readFileSync(join(path, "key")), await contentOf(memory)]).toEqual([key, before]);
  }
});

test("a changed setting stops the store, and comes back from the spare", async () => {
  const { path, before } = await filled();
  flipWithin(join(path, "store.db"), Buffer.from("diskBudget70"));
  const memory = await reopen(path);
  await expect(memory.status()).rejects.toThrow(/settings do not match/);
  expect((await memory.verify(REPAIR)).ok).toBe(true);
  expect(await contentOf(memory)).toEqual(before);
});

test.each([
  ["a count in the index", (store: Store) => store.db.exec("UPDATE postings SET count = count + 1"), "store.db"],
  ["the roll", (store: Store) => flipByte(join(store.folder, "roll"), 34), "roll"],
])("%s that is wrong is named, and derived again", async (_, harm, where) => {
  const { path, before } = await filled();
  harm(tempStore(path));
  const memory = await reopen(path);
  expect((await memory.verify()).problems).toMatchObject([{ where }]);
  expect((await memory.verify(REPAIR)).ok).toBe(true);
  expect(await contentOf(memory)).toEqual(before);
});

test("a database whose header forbids writes is rebuilt", async () => {
  const { path } = await filled();
  flipByte(join(path, "store.db"), 18);
  const memory = await reopen(path);
  expect(await memory.verify(REPAIR)).toMatchObject({
    ok: true,
    repair: { done: [expect.stringMatching(/^Rebuilt/)] },
  });
  expect((await memory.add("More.", DEFER)).added).toBe(1);
});

test("the commits that follow a damaged frame of the log are not lost", async () => {
  const { crashed, before } = await filled();
  flipByte(join(crashed, "store.db-wal"), 32 + 20 * 4120 + 20);
  const memory = await reopen(crashed);
  await expect(memory.list()).rejects.toThrow(/lost the latest fragments/);
  expect(await memory.verify(REPAIR)).toMatchObject({ ok: true });
  expect(await contentOf(memory)).toMatchObject(before);
});

test("without its database or a relay, a store lists each thing that it held", async () => {
  const { path, ids } = await filled();
  rmSync(join(path, "store.db"));
  const { repair } = await (await reopen(path)).verify(REPAIR);
  for (const what of [...ids, "counted into a stream", "assignments"]) expect(repair!.lost.join()).toContain(what);
  expect(readdirSync(repair!.kept!).filter((name) => name.length === 64)).toHaveLength(1);
});

test("a forgotten note stays forgotten when its retraction is destroyed", async () => {
  const { path, before } = await filled();
  tempStore(path).db.exec("UPDATE fragments SET header = zeroblob(200) WHERE payload IS NULL AND id NOT IN purged");
  const memory = await reopen(path);
  expect(await memory.verify(REPAIR)).toMatchObject({ ok: true });
  expect((await contentOf(memory)).texts).toEqual(before.texts);
});

test("nothing is given up while the relay does not answer", async () => {
  const data = folder();
  const first = await relay({ data });
  const { path, before } = await filled(first.url);
  await first.close();
  rmSync(join(path, "store.db"));
  const memory = await reopen(path);
  const { problems, repair } = await memory.verify(REPAIR);
  expect([problems.at(-1)!.where, repair!.lost, (await memory.verify()).ok]).toEqual(["the relay", [], false]);
  await relay({ data, port: portOf(first) });
  expect((await memory.verify(REPAIR)).ok).toBe(true);
  expect(await contentOf(memory)).toEqual(before);
});

test("a repair that is stopped puts the database back, and a write into a replaced one fails", async () => {
  const store = tempStore(join(folder(SCRATCH), "store"));
  const meta = { kind: "retraction" as const, notes: [], reason: "forgotten" as const };
  store.write([{ meta, payload: { filler: "a".repeat(2e6) } }]);
  store.db.exec("UPDATE tally SET count = 5");
  const memory = await reopen(store.folder);
  const stop = new AbortController();
  const onProgress = ({ task }: { task: string }) => task === "Rebuilding" && stop.abort();
  await expect(memory.verify({ ...REPAIR, signal: stop.signal, onProgress })).rejects.toMatchObject({
    code: "ABORTED",
  });
  store.write([{ meta }]);
  const [first, second] = await Promise.allSettled([memory.verify(REPAIR), memory.verify(REPAIR)]);
  expect([first, second]).toMatchObject([{ value: { ok: true, fragments: 2 } }, { reason: { code: "FAILED" } }]);
  expect(() => store.write([{ meta }])).toThrow(/replaced the store/);
});

test("a process whose database a repair has taken deletes nothing: not what is set aside, and no newer block", async () => {
  const { path, ids } = await filled();
  const stale = tempStore(path);
  stale.db.exec("UPDATE tally SET count = 5");
  await (await reopen(path)).verify(REPAIR);
  await addBlock(tempStore(path), ids[3] as NoteId, randomBytes(900));
  const aside = join(path, "damaged", "pending");
  mkdirSync(aside, { recursive: true });
  expect(() => stale.erase()).toThrow(/replaced the store/);
  expect(() => stale.blocks.sweep()).toThrow(/replaced the store/);
  expect([existsSync(aside), readdirSync(join(path, "blocks")).length]).toEqual([true, 2]);
});

test("a purge leaves the note in no file, after a repair was killed and the database was put back by hand", async () => {
  const { path, ids, payloads } = await filled();
  const store = tempStore(path);
  store.write([{ meta: { kind: "retraction", notes: [], reason: "forgotten" }, payload: { filler: "a".repeat(2e6) } }]);
  store.db.exec("UPDATE tally SET count = 5");
  store.close();
  let killed!: string;
  const onProgress = ({ task }: { task: string }) => task === "Rebuilding" && (killed ??= copyOf(path));
  await (await reopen(path)).verify({ ...REPAIR, onProgress });
  cpSync(join(killed, "damaged", "pending", "store.db"), join(killed, "store.db"));
  const holders = () =>
    readdirSync(killed, { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(killed, name)).isFile())
      .filter((name) => readFileSync(join(killed, name)).includes(payloads[0]!.subarray(0, 24)));
  expect(holders().length).toBeGreaterThan(2);
  await (await reopen(killed)).forget(ids[0]!, { purge: true });
  expect(holders()).toEqual([]);
});

describe.each(Object.entries({ ...HARMS, flipped: flipByte }))("a block that is %s", (_, harm) => {
  async function damagedBlock(latentOnly: boolean, url?: string) {
    const memory = await tempMemory({ model: await tinyQwen3() });
    await memory.init({ latentOnly });
    const { ids } = await memory.add("Pump 7 is offline.", { encode: true });
    if (url) await memory.sync({ url, create: ADMIN });
    const path = join(memory.path, "blocks", readdirSync(join(memory.path, "blocks"))[0]!);
    harm(path);
    expect((await memory.verify()).problems).toMatchObject([{ where: path }]);
    return { id: ids[0]!, ...(await memory.verify(REPAIR)), blocks: (await memory.status()).blocks };
  }

  test("is made again from its source, or fetched from the relay, or named as lost", async () => {
    const done = (how: RegExp) => ({ ok: true, blocks: 1, repair: { done: [expect.stringMatching(how)] } });
    expect(await damagedBlock(false)).toMatchObject(done(/again from its source/));
    expect(await damagedBlock(true, (await relay()).url)).toMatchObject(done(/from the relay/));
    const { id, repair } = await damagedBlock(true);
    expect(repair!.lost).toEqual([expect.stringContaining(id)]);
  });
});

test.each(["store.db", "store.db-wal"])(
  "whichever byte of %s is changed, it is harmless, or it is named and repaired at the cost of one fragment at most",
  async (file) => {
    const { path, crashed, before } = await filled();
    const source = file === "store.db" ? path : crashed;
    const whole = readFileSync(join(source, file));
    const used = [...whole.keys()].filter((at) => whole[at] !== 0);
    const places = fc.oneof(
      { weight: 9, arbitrary: fc.noBias(fc.constantFrom(...used.filter((_, i) => i % 7 === 0))) },
      { weight: 1, arbitrary: fc.noBias(fc.nat(59)) },
    );
    const outcomes = { harmless: 0, repaired: 0, lost: 0 };
    for (const [at, bit] of fc.sample(fc.tuple(places, fc.noBias(fc.nat(7))), { seed: 3, numRuns: RUNS })) {
      const copy = copyOf(source);
      writeFileSync(join(copy, file), Buffer.from(whole).fill(whole[at]! ^ (1 << bit), at, at + 1));
      const memory = await openMemory({ path: copy, model: NO_MODEL, create: false });
      try {
        const { problems, repair } = await memory.verify(REPAIR);
        const outcome = repair!.done.length === 0 ? "harmless" : repair!.lost.length === 0 ? "repaired" : "lost";
        // A fragment that no read needs may go unmentioned, and a lost retraction is written anew.
        const { blocks, digest, ...read } = before;
        const expected = { harmless: before, repaired: read, lost: { budget: before.budget } }[outcome];
        expect([problems, repair!.lost.slice(1), await contentOf(memory)]).toMatchObject([[], [], expected]);
        await memory.add("More.", DEFER);
        outcomes[outcome]++;
      } catch (cause) {
        throw new Error(`Bit ${bit} of byte ${at}: ${String(cause)}`, { cause });
      } finally {
        await memory.close();
        rmSync(copy, { recursive: true });
      }
    }
    expect(outcomes.repaired).toBeGreaterThan(RUNS / 4);
  },
);
