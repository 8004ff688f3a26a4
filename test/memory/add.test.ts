import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import type { AddOptions, Estimate, Memory } from "../../index.ts";
import { deliver, tempFolder, tempMemory, tempReplica, tempStore } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";

const DEFER = { defer: true };
const texts = async (memory: Memory) => (await memory.list()).notes.map(({ text }) => text!).sort();

/** A project folder with a store in it. `save` writes a file and adds it. */
async function project(files: Record<string, string> = {}) {
  const root = tempFolder(files);
  const memory = await tempMemory({ path: join(root, ".masread") });
  const save = (name: string, content: string, options: AddOptions = {}) => {
    writeFileSync(join(root, name), content);
    return memory.add({ files: [join(root, name)] }, { ...DEFER, ...options });
  };
  return { root, memory, save };
}

describe("notes", () => {
  test("come from a string, an object, an array and an async iterable, and keep their order", async () => {
    const memory = await tempMemory();
    async function* stream() {
      yield* ["fifth", { text: "sixth" }];
    }
    for (const input of ["first", { text: "second" }, ["third", { text: "fourth" }], stream()])
      await memory.add(input, DEFER);
    expect((await memory.list()).notes.map(({ text }) => text)).toEqual([
      "sixth",
      "fifth",
      "fourth",
      "third",
      "second",
      "first",
    ]);
  });

  test("that end in a lone surrogate are stored as text", async () => {
    const memory = await tempMemory();
    await memory.add({ text: "limit is 61 \ud83d", subject: "\udc00" }, DEFER);
    expect((await memory.recall("limit")).notes).toMatchObject([{ text: "limit is 61 \ufffd", subject: "\ufffd" }]);
  });

  test("that are long become passages, which lose nothing and split no emoji", async () => {
    const memory = await tempMemory();
    const text = "🧑‍🚀".repeat(500);
    const { ids } = await memory.add(text, DEFER);
    const passages = await Promise.all(ids.map(async (id) => (await memory.show(id)).text!));
    expect(passages.join("")).toBe(text);
    expect(passages.filter((passage) => !/^(🧑‍🚀)+$/u.test(passage))).toEqual([]);
  });

  test("that were split from one text are replaced and purged together", async () => {
    const memory = await tempMemory();
    const long = (code: number) =>
      Array.from({ length: 6 }, (_, i) => `Gate ${i} has code ${code}. ${"So it is. ".repeat(70)}`).join("\n\n");
    const old = await memory.add(long(4410), DEFER);
    const { ids } = await memory.add({ text: long(9027), replaces: old.ids[3] }, DEFER);
    expect((await memory.list()).notes.map(({ id, conflicts }) => [id, ...conflicts]).reverse()).toEqual(
      ids.map((id) => [id]),
    );
    await memory.forget(ids[1]!, { purge: true });
    expect(await texts(memory)).toEqual([]);
  });

  test("that are added again keep how they are routed", async () => {
    const memory = await tempMemory();
    await memory.add({ text: "The value is 913.", routeBy: "boiler" }, DEFER);
    await memory.add("The value is 913.", DEFER);
    expect([(await memory.recall("boiler")).notes.length, (await memory.recall("913")).notes.length]).toEqual([1, 0]);
  });

  test("are neither written nor read under a misspelt or empty scope", async () => {
    const memory = await tempMemory();
    const misspelt = { scopes: "hr" } as never;
    for (const call of [
      memory.add("a", misspelt),
      memory.add("a", { scope: "" }),
      memory.list(misspelt),
      memory.recall("a", misspelt),
      memory.ask("a", misspelt),
    ]) {
      await expect(call).rejects.toMatchObject({ code: "INVALID_INPUT" });
    }
  });

  test.each([
    [{ text: " \n" }, "INVALID_INPUT"],
    [{ text: 7 }, "INVALID_INPUT"],
    [{ text: "a", scopes: "ops" }, "INVALID_INPUT"],
    [{ text: "a", at: "01/02/2024" }, "INVALID_INPUT"],
    [{ text: "a", at: new Date(Number.NaN) }, "INVALID_INPUT"],
    [{ text: "a", replaces: "ffff" }, "NOT_FOUND"],
    [{ text: "a", subject: "s".repeat(2000) }, "LIMIT_EXCEEDED"],
    [null, "INVALID_INPUT"],
  ])("are not stored at all when one of an array is bad (%#)", async (bad, code) => {
    const memory = await tempMemory();
    await expect(memory.add(["fine", bad as never], DEFER)).rejects.toMatchObject({ name: "MasreadError", code });
    expect((await memory.status()).fragments).toBe(0);
  });

  test("are filtered by scope, writer and time", async () => {
    const memory = await tempMemory();
    const notes = [
      { text: "pump a", scope: "ops", writer: "one", at: "2025-03-01 10:00" },
      { text: "pump b", scope: "ops-eu", writer: "two", at: "2025-03-02 23:30" },
      { text: "pump c", at: "2025-03-03 00:00" },
    ];
    await memory.add(notes, DEFER);
    for (const [filter, expected] of [
      [{ scope: "ops" }, ["pump a"]],
      [{ writer: "two" }, ["pump b"]],
      [{ since: "2025-03-02", until: "2025-03-02" }, ["pump b"]],
      [{ scope: "ops", writer: "two" }, []],
    ] as const) {
      expect((await memory.list(filter)).notes.map(({ text }) => text)).toEqual(expected);
      expect((await memory.recall("pump", filter)).notes.map(({ text }) => text)).toEqual(expected);
    }
    await expect(memory.list({ scope: "" })).rejects.toThrow(/must not be empty/);
  });

  test("are previewed by a dry run, which does not even make the store", async () => {
    const memory = await tempMemory({ create: false });
    const { ids, preview } = await memory.add("Pump 7 is offline.", { dryRun: true });
    expect({ ids, preview }).toMatchObject({ ids: [], preview: [{ text: "Pump 7 is offline.", outcome: "added" }] });
    expect(existsSync(memory.path)).toBe(false);
    await expect(memory.list()).rejects.toMatchObject({ code: "NO_STORE" });
  });

  test("under way are stored before the memory closes, and later ones are refused", async () => {
    const memory = await tempMemory();
    const adding = memory.add("Pump 7 is offline.", DEFER);
    await memory.close();
    expect((await adding).added).toBe(1);
    await expect(memory.add("late")).rejects.toMatchObject({ code: "CLOSED" });
  });
});

describe("a file", () => {
  const V1 = "# Pumps\n\nPump 7 is offline.\n\nPump 8 is new.\n";
  const V2 = "# Pumps\n\nPump 6 is loud.\n\nPump 7 is online.\n\nPump 8 is new.\n";

  test("gives passages with their heading, file and line, and a folder leaves out what is hidden or ignored", async () => {
    const hidden = {
      ".env": "KEY=1",
      ".gitignore": "out.md",
      "out.md": "built",
      "node_modules/a/b.md": "theirs",
      ".git/info/exclude": "mine.md",
      "docs/mine.md": "private",
    };
    const { root, memory } = await project({ "docs/plant.md": V1, ...hidden });
    await memory.add({ files: [root] }, DEFER);
    expect((await memory.list()).notes).toMatchObject([
      { subject: "Pumps", text: "Pump 8 is new.", ref: "docs/plant.md", file: "docs/plant.md", line: 5 },
      { subject: "Pumps", text: "Pump 7 is offline.", ref: "docs/plant.md", line: 3 },
    ]);
  });

  test("that is unchanged writes nothing, even if it repeats a passage", async () => {
    const { memory, save } = await project();
    await save("a.md", `${V1}\nPump 7 is offline.\n`);
    const { digest } = await memory.status();
    expect(await save("a.md", `${V1}\nPump 7 is offline.\n`)).toMatchObject({ added: 0, unchanged: 2 });
    expect((await memory.status()).digest).toBe(digest);
  });

  test("that changed replaces what changed, and a passage that moved keeps its id and time", async () => {
    const { memory, save } = await project();
    const before = await memory.show((await save("a.md", V1)).ids[1]!);
    expect(await save("a.md", V2, { dryRun: true })).toMatchObject({ added: 2, unchanged: 1, retracted: 1 });
    expect(await texts(memory)).toEqual(["Pump 7 is offline.", "Pump 8 is new."]);
    await save("a.md", V2);
    expect(await texts(memory)).toEqual(["Pump 6 is loud.", "Pump 7 is online.", "Pump 8 is new."]);
    expect(await memory.show(before.id)).toEqual({ ...before, line: 7 });
    await save("a.md", V1);
    expect(await texts(memory)).toEqual(["Pump 7 is offline.", "Pump 8 is new."]);
    await save("a.md", "");
    expect(await texts(memory)).toEqual([]);
  });

  test("does not bring back a passage that was forgotten, purged or replaced by hand", async () => {
    const { memory, save } = await project();
    const { ids } = await save("a.md", V2);
    await memory.forget(ids[0]!);
    await memory.forget(ids[1]!, { purge: true });
    await memory.add({ text: "Pump 8 is old.", replaces: ids[2] }, DEFER);
    expect(await save("a.md", V2)).toMatchObject({ ids: [], skipped: 3 });
    expect(await texts(memory)).toEqual(["Pump 8 is old."]);
  });

  test("keeps a passage purged under any heading that it had or gets", async () => {
    const { memory, save } = await project();
    const under = (heading: string) => save("a.md", `# ${heading}\n\nThe password is hunter2.\n`);
    const first = await under("Ops");
    await memory.forget((await under("Operations")).ids, { purge: true });
    expect((await memory.show(first.ids[0]!)).text).toBeNull();
    expect(await under("Runbook")).toMatchObject({ ids: [], skipped: 1 });
  });

  test.each([false, true])("keeps a passage out only in the scope that forgot it (purge: %s)", async (purge) => {
    const { root, memory, save } = await project();
    const under = (heading: string, scope?: string) => save("a.md", `# ${heading}\n\nPump 7 is old.\n`, { scope });
    await memory.forget((await under("Ops", "north")).ids, { purge });
    expect(await under("Runbook", "south")).toMatchObject({ added: 1 });
    expect(await under("Runbook")).toMatchObject({ added: 1 });
    // Without the record of this replica's imports, as on another replica.
    tempStore(join(root, ".masread")).db.exec("DELETE FROM origins");
    expect(await under("Runbook", "north")).toMatchObject({ ids: [], skipped: 1 });
  });

  test("is not kept out by a forget of its passage in another scope, after its own heading changed", async () => {
    const { memory, save } = await project();
    const under = (heading: string, scope: string) => save("a.md", `# ${heading}\n\nPump 7 is old.\n`, { scope });
    await under("Ops", "south");
    await under("Runbook", "south");
    expect((await memory.forget((await under("Ops", "north")).ids)).ids).toHaveLength(1);
    expect(await under("Pumps", "south")).toMatchObject({ added: 1, retracted: 1 });
  });

  test("keeps a forgotten record out when its row is given another scope", async () => {
    const { memory, save } = await project();
    const row = (scope: string) => save("a.csv", `id,text,scope\n1,Pump 7 is old.,${scope}\n`);
    await memory.forget((await row("north")).ids);
    expect(await row("south")).toMatchObject({ ids: [], skipped: 1 });
  });

  test("that says A, then B, then A again leaves A the newest, also when it grew to that", async () => {
    const lines = ["open", "closed", "open", "closed"].map((text) => `${JSON.stringify({ text })}\n`);
    const { memory, save } = await project();
    for (const [count, newest] of [
      [3, "open"],
      [4, "closed"],
      [4, "closed"],
    ] as const) {
      await save("a.jsonl", lines.slice(0, count).join(""));
      expect((await memory.list()).notes[0]!.text).toBe(newest);
    }
  });

  test("takes a record out of its old scope when it names another", async () => {
    const { memory, save } = await project();
    await save("a.csv", "id,text,scope\n1,salary,public\n");
    await save("a.csv", "id,text,scope\n1,salary,hr\n");
    expect((await memory.list()).notes).toMatchObject([{ scope: "hr" }]);
  });

  test("that is broken or missing changes nothing", async () => {
    const { root, memory, save } = await project();
    await save("a.jsonl", '{"id":1,"text":"old"}\n');
    const many = Array.from(
      { length: 3000 },
      (_, id) => `${JSON.stringify({ id, text: `new ${id} ${"x".repeat(40)}` })}\n`,
    );
    await expect(save("a.jsonl", `${many.join("")}{"id":`)).rejects.toThrow(/a\.jsonl.*3001/);
    rmSync(join(root, "a.jsonl"));
    await expect(memory.add({ files: [join(root, "a.jsonl")] })).rejects.toMatchObject({ code: "INVALID_INPUT" });
    expect(await texts(memory)).toEqual(["old"]);
  });

  test("of records replaces only by equal id, and only its own", async () => {
    const { memory, save } = await project();
    await save("a.csv", "id,title,text\n1,Pump,one\n2,Pump,two\n,Pump,nameless\n");
    await save("b.csv", "id,text\n1,another file's\n");
    await save("a.csv", "id,title,text\n1,Pump,uno\n");
    expect(await texts(memory)).toEqual(["another file's", "nameless", "two", "uno"]);
    expect((await memory.recall("uno")).notes[0]).toMatchObject({ ref: "1", subject: "Pump", file: "a.csv", line: 2 });
  });

  test("retracts only what this replica took from it", async () => {
    const here = await tempReplica();
    const root = tempFolder({ "a.md": V2 });
    const there = tempStore(join(root, ".masread"), { secret: here.store.keys.secret });
    await (await tempMemory({ path: there.folder })).add({ files: [join(root, "a.md")] }, DEFER);
    deliver(there, here.store);
    const mine = join(here.store.folder, "..", "a.md");
    writeFileSync(mine, V1);
    expect(await here.memory.add({ files: [mine] }, DEFER)).toMatchObject({ added: 1, unchanged: 1, retracted: 0 });
  });
});

describe("encoding", () => {
  const notes = (count: number) =>
    Array.from({ length: count }, (_, i) => `Note ${100 + i} says ${"something ".repeat(20)}`);
  const onTinyModel = async () => {
    vi.stubEnv("MASREAD_CACHE", tempFolder());
    return tempMemory({ model: await tinyQwen3() });
  };

  test("is done at once for a little, and deferred for a lot unless it is asked for", async () => {
    const memory = await onTinyModel();
    expect(await memory.add(notes(2))).toMatchObject({ encoded: 2, deferred: 0 });
    expect(await memory.add(notes(50))).toMatchObject({
      encoded: 0,
      deferred: 48,
      deferredBecause: "The input is large.",
    });
    expect((await memory.recall("Note 149")).notes[0]!.text).toContain("149");
    expect(await memory.add(notes(50), { encode: true })).toMatchObject({ encoded: 48, deferred: 0 });
  });

  test("says what it will take, and resumes after an interruption", async () => {
    const memory = await onTinyModel();
    await memory.add(notes(6), DEFER);
    const controller = new AbortController();
    let estimate: Estimate | undefined;
    const interrupted = memory.encode({
      signal: controller.signal,
      onEstimate: (given) => (estimate = given),
      onProgress: ({ done }) => done === 2 && controller.abort(),
    });
    await expect(interrupted).rejects.toMatchObject({ code: "ABORTED" });
    expect(await memory.encode()).toMatchObject({ encoded: 4, remaining: 0 });
    expect(estimate).toMatchObject({ notes: 6, bytes: (await memory.status()).disk.blocks });
    expect(estimate!.seconds).toBeGreaterThan(0);
  });

  test("stops at the disk budget", async () => {
    const memory = await onTinyModel();
    await memory.add(notes(6), DEFER);
    await memory.init({ diskBudget: (await memory.encode({ dryRun: true })).estimate.bytes / 2 });
    expect(await memory.encode()).toMatchObject({ encoded: 3, remaining: 3, estimate: { overBudget: 3 } });
    expect(await memory.encode()).toMatchObject({ encoded: 0, remaining: 3 });
  });

  test("without the model keeps the note, and says why it has no block", async () => {
    const memory = await tempMemory({ model: join(tempFolder(), "gone.gguf") });
    expect(await memory.add("first")).toMatchObject({
      deferred: 1,
      deferredBecause: expect.stringMatching(/no model file/),
    });
    await expect(memory.add("second", { encode: true })).rejects.toMatchObject({ code: "MODEL_UNAVAILABLE" });
    expect(await texts(memory)).toEqual(["first", "second"]);
  });
});
