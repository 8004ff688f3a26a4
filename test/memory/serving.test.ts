/** What a long-running process needs of a memory. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { startRelay } from "../../index.ts";
import { Engine } from "../../model/engine.ts";
import { tempFolder, tempMemory } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";

const soon = <Value>(look: () => Promise<Value>) => expect.poll(look, { timeout: 60_000 });
const defer = true;

test("add answers before the model has run, and a note that is read meanwhile is encoded once", async () => {
  const memory = await tempMemory({ model: await tinyQwen3(), encodeBehind: true });
  const encoding = vi.spyOn(Engine.prototype, "encode");
  onTestFinished(() => encoding.mockRestore());
  expect(await memory.add("Pump 7 is offline.")).toMatchObject({ added: 1, encoded: 0, deferred: 1 });
  expect(encoding).not.toHaveBeenCalled();
  await memory.ask("Which pump is offline?");
  await memory.add("Gate 2 is shut.");
  await soon(() => memory.activity()).toMatchObject({ encoding: 0, encodingError: undefined });
  expect(await memory.status()).toMatchObject({ deferred: 0, blocks: 2 });
  expect(encoding).toHaveBeenCalledTimes(2);
});

test("closing abandons the background's work, and keeps the notes", async () => {
  const memory = await tempMemory({ model: await tinyQwen3(), encodeBehind: true });
  await memory.add(["Pump 7 is offline.", "Gate 2 is shut."]);
  await memory.close();
  expect(await (await tempMemory({ path: memory.path })).status()).toMatchObject({ notes: 2, deferred: 2 });
});

test("an idle model is unloaded, never during a call, and comes back", async () => {
  const model = await tinyQwen3();
  const memory = await tempMemory({ model, idleMs: 0 });
  async function* slowly() {
    yield "Pump 7 is offline.";
    await memory.add("Gate 2 is shut.");
    await sleep(50);
    expect(await memory.activity()).toMatchObject({ model: "loaded" });
  }
  expect(await memory.add(slowly())).toMatchObject({ encoded: 1 });
  await soon(() => memory.activity()).toMatchObject({ model: "unloaded" });
  if (process.platform === "linux")
    await soon(async () => readFileSync("/proc/self/maps", "utf8")).not.toContain(model);
  expect((await memory.ask("Which pump is offline?")).trace.steps).not.toEqual([]);
  await expect(tempMemory({ idleMs: -1 })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("with a scope, notes of other scopes are not found, named or forgotten", async () => {
  const memory = await tempMemory();
  const add = async (text: string, scope: string, replaces?: string) =>
    (await memory.add({ text, scope, replaces }, { defer })).ids[0]!;
  const before = await add("Gate code is 4410.", "hr");
  const own = await add("Gate code is 4410.", "ops", before);
  const rival = await add("Gate code is 9027.", "hr", before);
  const scope = "ops";
  expect(await memory.show(own)).toMatchObject({ replaces: [before], conflicts: [rival] });
  expect(await memory.show(own, { scope })).toMatchObject({ replaces: [], conflicts: [] });
  expect((await memory.history(own, { scope })).versions).toMatchObject([{ id: own }]);
  for (const call of ["show", "history", "forget"] as const)
    await expect(memory[call](rival, { scope })).rejects.toMatchObject({ code: "NOT_FOUND" });
  expect((await memory.forget(own, { scope })).ids).toEqual([own]);
  expect((await memory.show(before)).state).toBe("replaced");
  await expect(memory.show(own, { scopes: "hr" } as never)).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("a scope's routes and scores are those of a store that holds nothing else", async () => {
  const [alone, shared] = [await tempMemory(), await tempMemory()];
  const texts = ["Pump 7 feeds the Zenith line.", "Pump 2 is offline.", "The Zenith line is run by Ines.", "Old pump."];
  await shared.add(["Zenith is to be sold.", "Zenith lays off Ines."], { scope: "hr", defer });
  await shared.add("The pump budget.", { defer });
  for (const memory of [alone, shared]) {
    const { ids } = await memory.add(texts, { scope: "ops", defer });
    await memory.forget(ids[3]!);
  }
  const scores = async (memory: typeof alone) =>
    (await memory.recall("Who runs the Zenith line that pump 7 feeds?", { scope: "ops" })).notes.map(
      ({ text, score }) => [text, score],
    );
  expect(await scores(alone)).toHaveLength(3);
  expect(await scores(shared)).toEqual(await scores(alone));
  expect((await shared.recall("Zenith", { scope: "none" })).notes).toEqual([]);
});

test("a memory that is opened read-only adds nothing to the set, not even the block of a note that it reads", async () => {
  const model = await tinyQwen3();
  const owner = await tempMemory({ model });
  const { ids } = await owner.add("Pump 7 is offline.", { defer });
  const { digest } = await owner.status();
  const reader = await tempMemory({ path: owner.path, model, readOnly: true });
  for (const write of [reader.add("Gate 2 is shut."), reader.forget(ids), reader.state.set("n", 1)])
    await expect(write).rejects.toMatchObject({ code: "READ_ONLY" });
  expect((await reader.ask("Which pump is offline?")).trace.blocks).toMatchObject([{ from: "encoded" }]);
  expect(await owner.status()).toMatchObject({ digest });
  expect((await tempMemory({ readOnly: true })).exists).toBe(false);
});

test("a note's history is in the order of its replacements, whatever the clocks said, and lists go by pages", async () => {
  const memory = await tempMemory();
  const ids: string[] = [];
  for (const [i, at] of ["2025-03-03", "2025-03-01", "2025-03-02"].entries())
    ids.push(...(await memory.add({ text: `Gate code is ${i}.`, at, replaces: ids.at(-1) }, { defer })).ids);
  expect((await memory.history(ids[1]!)).versions.map(({ id, state }) => [id, state])).toEqual([
    [ids[0], "replaced"],
    [ids[1], "replaced"],
    [ids[2], "live"],
  ]);
  await memory.add(["One.", "Two."], { defer });
  expect(await memory.list({ limit: 1, offset: 1 })).toMatchObject({ notes: [{ text: "One." }], total: 3 });
});

test("streams come with their overlaps, and findings without the notes that merely speak of one", async () => {
  const memory = await tempMemory();
  const users = (names: string) => Readable.from([Buffer.from(["user", ...names.split("")].join("\n"))]);
  await memory.sketch(users("abc"), { stream: "web", id: "user" });
  await memory.sketch(users("cd"), { stream: "app", id: "user" });
  expect(await memory.streams()).toMatchObject({
    streams: [
      { name: "app", count: { distinct: 2 } },
      { name: "web", count: { distinct: 3 } },
    ],
    overlaps: [{ first: "web", second: "app", intersection: 1, union: 4 }],
  });

  const file = join(tempFolder(), "pump.csv");
  const row = (_: unknown, i: number) =>
    `${new Date(17e11 + 6e4 * i).toISOString()},${i === 900 ? 95 : 20 + Math.sin(i * i)}`;
  writeFileSync(file, ["time,heat", ...Array.from({ length: 1000 }, row)].join("\n"));
  const sensed = await memory.sense(file, { defer });
  await memory.add("An anomaly, a finding: anomalous, an outlier, unusual and abnormal.", { defer });
  expect(await memory.findings()).toMatchObject({
    findings: [{ id: sensed.findings[0]!.id, kind: "spike", value: 95 }],
    total: 1,
  });
  expect((await memory.findings({ scope: "ops" })).total).toBe(0);
});

test("changes tell of this handle's writes and another's, are quiet otherwise, and end with the memory", async () => {
  const memory = await tempMemory();
  const changes = memory.changes();
  await changes.next();
  for (const writer of [memory, await tempMemory({ path: memory.path })]) {
    await writer.state.add("n", 1);
    expect(await changes.next()).toMatchObject({ done: false });
  }
  const last = changes.next();
  await memory.list();
  await sleep(500);
  await memory.close();
  expect(await last).toMatchObject({ done: true });
});

test("a watching memory follows another process that joins its folder to a shared store", async () => {
  const relay = await startRelay({ port: 0, data: tempFolder(), token: "admin" });
  onTestFinished(() => relay.close());
  const owner = await tempMemory({ watch: true });
  const first = await tempMemory({ path: owner.path });
  await first.sync({ url: relay.url, create: "admin" });
  const serving = await tempMemory({ watch: true });
  await serving.add("Written before.", { defer });
  await (await tempMemory({ path: serving.path })).join((await first.invite()).invite);
  await serving.add("Written after.", { defer });
  await soon(async () => (await owner.list()).notes.map(({ text }) => text)).toEqual([
    "Written after.",
    "Written before.",
  ]);
});
