/** What each release wrote must open, whole, in every later one. `write.mjs` made the folders beside this file. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import type { Memory } from "../../index.ts";
import { joinStore, parseInvite } from "../../sync/index.ts";
import { flipByte, tempFolder, tempMemory, tempStore } from "../fixtures.ts";
import { relay } from "../sync/world.ts";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const RELEASES = readdirSync(HERE).filter((name) => /^\d/.test(name));

describe.each(RELEASES)("of release %s,", (release) => {
  const written = JSON.parse(readFileSync(join(HERE, release, "reads.json"), "utf8"));

  function copy() {
    const root = tempFolder();
    cpSync(join(HERE, release), root, { recursive: true });
    return root;
  }

  /** A replica that has only the invite. The relay that this names is long gone, and is never called. */
  function invited(root: string) {
    const path = join(tempFolder(), "store");
    joinStore(path, parseInvite(readFileSync(join(root, "invite.txt"), "utf8"))).close();
    return tempMemory({ path });
  }

  const readsOf = async (memory: Memory) => ({
    totals: await memory.verify(),
    list: await memory.list(),
    replaced: await memory.show(written.replaced.id),
    count: await memory.count("users", { groups: true }),
    state: await memory.state.get(),
    history: await memory.state.history("x"),
    blocks: (await memory.status()).blocks,
    routed: (await memory.recall("latch")).notes[0]?.text,
    findings: (await memory.findings()).findings.length,
  });
  const whole = {
    ...written,
    totals: { ...written.totals, problems: [] },
    blocks: 1,
    routed: "Key under the mat.",
    findings: 1,
  };

  test("the store reads as it did, answers from its block, and knows its files", async () => {
    const root = copy();
    const memory = await tempMemory({ path: join(root, "store") });
    expect(await readsOf(memory)).toMatchObject(whole);
    expect(await memory.status()).toMatchObject({ unsent: 0, disk: { budget: 7e9 } });
    const { answer, trace } = await memory.ask("What is the gate code?", { k: 1 });
    expect([answer, trace.blocks[0]!.from]).toEqual([expect.stringContaining("9027"), "disk"]);
    writeFileSync(join(root, "notes.md"), "# Pumps\n\nPump 7 is back.\n");
    expect((await memory.add({ files: [join(root, "notes.md")] }, { defer: true })).retracted).toBe(1);
  });

  test.skipIf(release === "0.1.0")("the vectors route a question, and a damaged page of them is repaired", async () => {
    const store = tempStore(join(copy(), "store"));
    store.db.exec("UPDATE vector_pages SET sealed = zeroblob(99)");
    const memory = await tempMemory({ path: store.folder, meaning: true });
    expect((await memory.verify()).problems).toMatchObject([{ message: expect.stringContaining("vector_pages") }]);
    expect(await memory.verify({ repair: true })).toMatchObject({ ok: true, digest: written.totals.digest });
    expect((await memory.recall("What car does she drive?")).notes[0]).toMatchObject({ text: "She bought a Toyota." });
  });

  test("a passage that is purged from the store stays out under another heading", async () => {
    const root = copy();
    const memory = await tempMemory({ path: join(root, "store") });
    const { id, text } = (await memory.list()).notes.find(({ file }) => file === "notes.md")!;
    await memory.forget(id, { purge: true });
    // Without the record of this replica's imports, as on another replica.
    tempStore(memory.path).db.exec("DELETE FROM origins");
    writeFileSync(join(root, "notes.md"), `# Runbook\n\n${text}\n`);
    expect(await memory.add({ files: [join(root, "notes.md")] }, { defer: true })).toMatchObject({ skipped: 1 });
  });

  test("the latent-only store answers", async () => {
    const memory = await tempMemory({ path: join(copy(), "latent") });
    expect((await memory.ask("What is the dock code?")).answer).toContain("3158");
    expect(await memory.verify()).toMatchObject({ ok: true, notes: 1 });
  });

  test("the invite opens the bundle", async () => {
    const root = copy();
    const memory = await invited(root);
    await memory.import(join(root, "store.bundle"));
    expect(await readsOf(memory)).toMatchObject(whole);
  });

  test("the relay's folder serves the invite's token", async () => {
    const root = copy();
    const memory = await invited(root);
    await memory.sync({ url: (await relay({ data: join(root, "relay") })).url });
    expect(await readsOf(memory)).toMatchObject(whole);
  });

  test("the store can be repaired, though its database no longer opens", async () => {
    const path = join(copy(), "store");
    flipByte(join(path, "store.db"), 3);
    const memory = await tempMemory({ path, create: false });
    expect((await memory.verify({ repair: true })).problems).toEqual([]);
    expect(await readsOf(memory)).toMatchObject(whole);
  });
});
