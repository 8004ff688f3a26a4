import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { openMemory } from "../../index.ts";
import type { AskResult, Memory } from "../../index.ts";
import { fetchModel } from "../../model/index.ts";
import { bytesUnder, deliver, flipByte, MODEL, tempFolder, tempMemory, tempReplica } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";

const CHECKOUT = "The Checkout service stores its orders in the Marlin database.";
const MARLIN = "The Marlin database listens on port 6417.";
const LOOK_ALIKES = [
  "The Heron database listens on port 7735.",
  "The Plover database listens on port 8164.",
  "The Osprey database listens on port 5290.",
];
const ONE_HOP = "Which port does the Marlin database listen on?";
const TWO_HOPS = "Which port does the database of the Checkout service listen on?";

const texts = ({ sources }: AskResult) => sources.map(({ text }) => text);
const said = ({ trace }: AskResult) =>
  trace.steps.map(({ text, confidence, evaluatedTokens }) => ({ text, confidence, evaluatedTokens }));
const onlyBlock = ({ path }: Memory) => join(path, "blocks", readdirSync(join(path, "blocks"))[0]!);

describe("in one store, each test in a scope of its own", () => {
  let memory: Memory;
  beforeAll(async () => {
    memory = await openMemory({ path: mkdtempSync(join(tmpdir(), "masread-test-")), model: MODEL });
    await memory.add([CHECKOUT, MARLIN, ...LOOK_ALIKES], { scope: "ports" });
  });
  afterAll(async () => {
    await memory.close();
    rmSync(memory.path, { recursive: true });
  });

  test("one hop takes one read of one stored block", async () => {
    const result = await memory.ask(ONE_HOP, { scope: "ports" });
    expect(result.answer).toContain("6417");
    expect(texts(result)).toEqual([MARLIN]);
    expect(result.trace).toMatchObject({
      blocks: [{ from: "disk" }],
      steps: [{ stage: "read", mask: [result.sources[0]!.id] }],
    });
  });

  test("unrelated fragments and look-alikes change nothing in a masked read, and do change a colocated one", async () => {
    const scope = "isolation";
    const both = async () => [
      said(await memory.ask(ONE_HOP, { scope })),
      said(await memory.ask(ONE_HOP, { scope, read: "colocated" })),
    ];
    await memory.add(MARLIN, { scope });
    const [masked, colocated] = await both();
    await memory.add([...LOOK_ALIKES, "Backups start at 02:30."], { scope });
    const after = await both();
    expect(after[0]).toEqual(masked);
    expect(after[1]).not.toEqual(colocated);
  });

  test.each([
    ["masked", ["read 1"]],
    ["restate", ["restate 1", "restate 1", "compose 0"]],
  ] as const)("the %s read spans two hops, with one block under each mask", async (read, steps) => {
    const result = await memory.ask(TWO_HOPS, { scope: "ports", read });
    expect(result.answer).toContain("6417");
    expect(texts(result)).toEqual([CHECKOUT, MARLIN]);
    expect(result.trace.steps.map(({ stage, mask }) => `${stage} ${mask.length}`)).toEqual(steps);
  });

  test("a restatement is made once, and kept sealed", async () => {
    await memory.add("The ferry leaves from pier 19.", { scope: "cache" });
    const ask = async () =>
      (await memory.ask("Where does the ferry leave from?", { scope: "cache", read: "restate" })).trace.steps[0]!;
    expect((await ask()).evaluatedTokens).toBeGreaterThan(0);
    expect(await ask()).toMatchObject({
      stage: "restate",
      text: expect.stringMatching(/the ferry leaves from pier 19/i),
      evaluatedTokens: 0,
    });
    expect(bytesUnder(memory.path).includes("pier 19")).toBe(false);
  });

  test("the text control reads the top k sources, and no block", async () => {
    const { trace, sources } = await memory.ask(ONE_HOP, { scope: "ports", read: "text", k: 2 });
    expect(trace.blocks).toEqual([]);
    expect(trace.steps).toMatchObject([{ mask: [], given: `${MARLIN}\n${sources[1]!.text}` }]);
  });

  test.each([
    ["shares no word", "What is the wifi password?", /shares a word/],
    ["names what is not stored", "Which port does the Falcon database listen on?", /do not mention "Falcon"/],
    [
      "names, in lower case, what is not stored",
      "which port does the falcon database listen on?",
      /do not mention "falcon"/,
    ],
    ["asks what the note does not say", "Who owns the Marlin database?", /do not say/],
  ])("there is no answer to a question that %s", async (_, question, reason) => {
    const { answer, sources, trace } = await memory.ask(question, { scope: "ports" });
    expect({ answer, sources, reason: trace.reason }).toEqual({
      answer: null,
      sources: [],
      reason: expect.stringMatching(reason),
    });
  });

  test("the newest word on a thing counts, and all are listed with their times", async () => {
    const scope = "roads";
    const state = async () => (await memory.ask("Is Road 5 open or closed?", { scope })).answer;
    await memory.add(
      [
        { text: "Road 5 is open", at: "2025-03-01T08:00Z" },
        { text: "Road 5 is closed", at: "2025-03-02T08:00Z" },
      ],
      { scope },
    );
    expect(await state()).toMatch(/closed/i);
    expect(texts(await memory.ask("Is Road 5 open?", { scope })).at(-1)).toBe("Road 5 is closed");

    await memory.add({ text: "Road 5 is open", at: "2025-03-03T08:00Z" }, { scope });
    expect(await state()).toMatch(/open/i);
    expect((await memory.list({ scope })).notes).toMatchObject([
      { text: "Road 5 is open", at: "2025-03-03T08:00:00.000Z" },
      { text: "Road 5 is closed", at: "2025-03-02T08:00:00.000Z" },
    ]);
  });

  test("a conflict gives both answers, and says so", async () => {
    const { ids } = await memory.add("The gate code is 4410.", { scope: "gate" });
    for (const code of [9027, 5583]) await memory.add({ text: `The gate code is ${code}.`, replaces: ids });
    const { answer, conflict, sources } = await memory.ask("What is the gate code?", { scope: "gate" });
    expect(answer).toMatch(/5583.* or .*9027/);
    expect(conflict!.map(({ id }) => id)).toEqual(sources.map(({ id }) => id));
  });

  test("a note with routeBy is found by those words alone, and read from its block", async () => {
    await memory.add({ text: "The boiler reading peaked at 913.", routeBy: "boiler reading peak" }, { scope: "proxy" });
    expect((await memory.recall("913", { scope: "proxy" })).notes).toEqual([]);
    expect((await memory.ask("What was the peak boiler reading?", { scope: "proxy" })).answer).toContain("913");
  });

  test("a deferred note is encoded at its first read, and only then", async () => {
    await memory.add(MARLIN, { scope: "deferred", defer: true });
    const from = async () => (await memory.ask(ONE_HOP, { scope: "deferred" })).trace.blocks[0]!.from;
    expect([await from(), await from()]).toEqual(["encoded", "disk"]);
  });

  test("a note that is purged during its read is not given out", async () => {
    const { ids } = await memory.add("The vault code is 7391.", { scope: "vault" });
    const onText = () => void memory.forget(ids, { purge: true });
    expect(await memory.ask("What is the vault code?", { scope: "vault", onText })).toMatchObject({
      answer: null,
      sources: [],
    });
  });

  test("an answer streams", async () => {
    const seen: string[] = [];
    const { answer } = await memory.ask(ONE_HOP, { scope: "ports", onText: (text) => seen.push(text) });
    expect(seen.at(-1)).toBe(answer);
    expect(new Set(seen).size).toBeGreaterThan(2);
  });
});

test("a forgotten middle hop is gone from routes, answers and caches, whatever a stale replica sends", async () => {
  const here = await tempReplica();
  const stale = await tempReplica(here);
  const chain = [CHECKOUT, "The Marlin database runs on the host Tundra.", "The host Tundra stands in rack 52."];
  const { ids } = await here.memory.add(chain);
  deliver(here.store, stale.store);
  await here.memory.ask("Which host does the Marlin database run on?", { read: "restate" });
  const cached = () => here.store.db.values("SELECT note FROM readings");
  expect(cached()).toContain(ids[1]);

  await here.memory.forget(ids[1]!);
  await stale.memory.add(chain[1]!, { defer: true });
  deliver(stale.store, here.store);
  expect(cached()).not.toContain(ids[1]);
  expect((await here.memory.recall("Marlin database host Tundra", { k: 10 })).notes.map(({ id }) => id)).not.toContain(
    ids[1],
  );
  expect((await here.memory.ask("Which host does the Marlin database run on?")).answer ?? "").not.toContain("Tundra");
});

describe("a block that cannot be trusted", () => {
  test("is made again from the source when a byte is flipped, without growing the set", async () => {
    const memory = await tempMemory();
    await memory.add(MARLIN);
    const { digest } = await memory.status();
    flipByte(onlyBlock(memory));
    const { answer, trace } = await memory.ask(ONE_HOP);
    expect([answer, trace.blocks[0]!.from]).toEqual([expect.stringContaining("6417"), "encoded"]);
    expect(await memory.verify()).toMatchObject({ ok: true, digest });
  });

  test.each([false, true])("is never loaded into another model (latent-only: %s)", async (latentOnly) => {
    const real = (await fetchModel(MODEL)).path;
    vi.stubEnv("MASREAD_CACHE", tempFolder());
    const writer = await tempMemory({ model: await tinyQwen3() });
    await writer.init({ latentOnly });
    await writer.add(MARLIN);
    // The same shapes and other weights, as in another quantisation: llama.cpp itself would not notice.
    for (const model of [await tinyQwen3({ seed: 2 }), real]) {
      const reader = await tempMemory({ path: writer.path, model });
      const outcome = await reader.ask(ONE_HOP).then(
        ({ trace }) => trace.blocks[0]!.from,
        ({ message }) => message,
      );
      expect(outcome).toMatch(latentOnly ? /only tiny-1\.gguf .* can read its block/ : /^encoded$/);
    }
  });
});

test("a latent-only store answers from blocks alone, and never lets one go", async () => {
  const memory = await tempMemory();
  await memory.init({ latentOnly: true });
  await memory.add(MARLIN);
  const marlin = onlyBlock(memory);
  await memory.add([CHECKOUT, LOOK_ALIKES[0]!]);
  expect((await memory.list()).notes.map(({ text }) => text)).toEqual([null, null, null]);
  for (const question of [ONE_HOP, TWO_HOPS]) expect((await memory.ask(question)).answer).toContain("6417");

  await expect(memory.add("Later", { defer: true })).rejects.toThrow(/cannot defer/);
  await expect(memory.ask(ONE_HOP, { read: "text" })).rejects.toThrow(/keeps none/);
  await expect(memory.init({ latentOnly: false })).rejects.toThrow(/cannot change/);
  expect(await memory.init({ diskBudget: 1 })).toMatchObject({ blocks: 3 });
  await expect(memory.add("One more")).rejects.toThrow(/used up its disk budget/);
  flipByte(marlin);
  await expect(memory.ask(ONE_HOP)).rejects.toMatchObject({
    code: "DAMAGED",
    message: expect.stringContaining("no source"),
  });
  await memory.init({ diskBudget: 1e9 });
  await memory.add(MARLIN);
  expect((await memory.ask(ONE_HOP)).answer).toContain("6417");
});
