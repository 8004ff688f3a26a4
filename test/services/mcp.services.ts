import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { startRelay } from "../../index.ts";
import { cacheFolder } from "../../model/index.ts";
import { BUILT_CLI, commandIn, MODEL, runNode, tempFolder, tempMemory } from "../fixtures.ts";
import { overStdio, ownModel, soon, spawned } from "./masread.ts";

const defer = true;
const question = "Which pump is offline?";
const users = (names: string) => Readable.from([Buffer.from(["user", ...names.split("")].join("\n"))]);

test("an agent remembers, asks, changes its mind and forgets", async () => {
  const store = join(tempFolder(), "memory");
  vi.stubEnv("MASREAD_CACHE", cacheFolder());
  vi.stubEnv("HOME", dirname(store));
  const { call, raw, tools } = await overStdio("~/memory", ["--writer", "guard", "--model", MODEL], "auto");
  const offered = await tools();
  const hinted = (hint: "readOnlyHint" | "destructiveHint") =>
    offered.filter(({ annotations }) => annotations![hint]).map(({ name }) => name);
  expect(offered.map(({ name }) => name).join(" ")).toBe("remember recall ask list show forget count state status");
  expect(hinted("readOnlyHint")).toEqual(["recall", "ask", "list", "show", "count", "status"]);
  expect(hinted("destructiveHint")).toEqual(["forget", "state"]);
  expect(await call("recall", { question })).toEqual({ notes: [] });

  const first = await call("remember", { text: "The gate code is 4410.", subject: "North gate", scope: "ops" });
  expect(first).toMatchObject({ added: 1, encoded: 0 });
  const [id] = (await call("remember", { text: "The gate code is 9027.", replaces: first.ids[0].slice(0, 8) })).ids;
  await soon(() => call("status")).toMatchObject({ notes: 1, deferred: 0, activity: { model: "loaded" } });
  const asked = await raw("ask", { question: "What is the gate code?" });
  expect(asked.structuredContent).toMatchObject({
    answer: expect.stringContaining("9027"),
    sources: [{ id, writer: "guard", subject: "North gate", scope: "ops" }],
    trace: { blocks: [{ from: "disk" }] },
  });
  expect(JSON.stringify(asked.content)).toContain("9027");
  expect(JSON.stringify(asked.content)).not.toContain("evaluatedTokens");

  const memory = await tempMemory({ path: store });
  expect(await call("list")).toEqual(await memory.list());
  expect(await call("show", { id })).toEqual(await memory.show(id));
  expect(await call("recall", { question: "gate" })).toEqual(await memory.recall("gate"));
  expect(await call("forget", { id })).toEqual({ ids: [id], purged: false });
  const silent = await raw("ask", { question: "What is the gate code?" });
  expect(JSON.parse((silent.content[0] as { text: string }).text)).toMatchObject({
    answer: null,
    reason: expect.stringContaining("No note"),
  });

  await memory.sketch(users("abc"), { stream: "web", id: "user" });
  await memory.sketch(users("cd"), { stream: "app", id: "user" });
  expect(await call("count")).toMatchObject({ streams: [{ name: "app" }, { name: "web" }] });
  expect(await call("count", { streams: ["web", "app"] })).toMatchObject({ distinct: 4, exact: true });
  expect(await call("count", { streams: ["web", "app"], overlap: true })).toMatchObject({ intersection: 1 });
  await call("state", { name: "stock", value: 4 });
  for (const _ of [1, 2]) await call("state", { action: "add", name: "stock", value: 5, key: "order-1" });
  await call("state", { action: "copy", name: "before", other: "stock" });
  expect(await call("state")).toEqual({ values: { before: 9, stock: 9 } });
  expect((await call("state", { action: "history", name: "stock" })).steps[0]).toMatchObject({ writer: "guard" });

  for (const [name, args, says] of [
    ["remember", { text: "Secret.", scopes: "hr" }, "scopes"],
    ["remember", { text: " " }, "no text"],
    ["remember", { text: "x".repeat(200_001) }, "200000"],
    ["show", { id: "zz" }, "No note"],
    ["state", { action: "add", name: "stock" }, "value"],
    ["count", { streams: ["web"], overlap: true }, "two streams"],
  ] as const) {
    expect(await raw(name, args)).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(says) }] });
  }
});

test("on a cold start, ask and status at once both get replies, and stdout holds only JSON-RPC", async () => {
  const memory = await tempMemory();
  await memory.add("Pump 7 is offline.", { defer });
  const chatty = "data:text/javascript,process.stdin.once('resume', () => console.log('A dependency speaks.'))";
  const child = spawned(memory.path, ["mcp", "--deadline", "4m"], ["--import", chatty]);
  const clientInfo = { name: "test", version: "1" };
  for (const message of [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "ask", arguments: { question } } },
    { id: 3, method: "tools/call", params: { name: "status" } },
  ])
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const exited = once(child, "exit");
  const replies = [];
  for await (const line of createInterface(child.stdout)) if (replies.push(JSON.parse(line)) === 3) child.stdin.end();
  expect(replies).toMatchObject([
    { jsonrpc: "2.0", id: 1 },
    { jsonrpc: "2.0", id: 3, result: { structuredContent: { notes: 1 } } },
    { jsonrpc: "2.0", id: 2, result: { structuredContent: { answer: expect.stringContaining("7") } } },
  ]);
  expect(await exited).toEqual([0, null]);
});

test("without llama.cpp's binary, ask is a tool error, and the server lives on", async () => {
  const script = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
  const hook = script(
    "export const resolve = (name, context, next) => next(name.replace(/^@node-llama-cpp/, '@absent'), context);",
  );
  const preload = script(`import { register } from "node:module"; register(${JSON.stringify(hook)});`);
  const { model } = await ownModel();
  const { call, raw } = await overStdio(join(tempFolder(), "m"), ["--model", model], "legacy", ["--import", preload]);
  expect(await call("remember", { text: "Pump 7 is offline." })).toMatchObject({ added: 1 });
  expect(await raw("ask", { question })).toMatchObject({
    isError: true,
    structuredContent: { error: { code: "MODEL_UNAVAILABLE", message: expect.stringMatching(/binary/i) } },
  });
  expect((await call("recall", { question })).notes).toHaveLength(1);
  await soon(() => call("status")).toMatchObject({ activity: { encodingError: expect.stringMatching(/binary/i) } });
});

test("no call waits for a download, which goes on behind", async () => {
  const asked: string[] = [];
  const hub = createServer(({ url }, response) => (url === "/" ? response.end() : asked.push(url!)));
  await once(hub.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => hub.close().closeAllConnections());
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${(hub.address() as AddressInfo).port}`);
  vi.stubEnv("MASREAD_CACHE", tempFolder());
  vi.stubEnv("MASREAD_MEANING", "");
  const { call } = await overStdio(join(tempFolder(), "m"));
  await soon(() => asked.join()).toContain("MiniLM");
  expect(await call("remember", { text: "Pump 7 is offline." })).toMatchObject({ added: 1, deferred: 1 });
  expect((await call("recall", { question })).notes).toHaveLength(1);
  expect(asked.join()).not.toContain("SmolLM2");
  expect(await call("ask", { question })).toMatchObject({
    answer: null,
    unread: "model",
    reason: expect.stringContaining("being fetched"),
    notes: [{ text: "Pump 7 is offline." }],
  });
  expect(await call("status")).toMatchObject({ activity: { model: "absent", download: { unit: "bytes" } } });

  vi.stubEnv("MASREAD_MEANING", "off");
  const latent = await tempMemory();
  await latent.init({ latentOnly: true });
  expect(await (await overStdio(latent.path)).call("remember", { text: "Gate 2 is shut." })).toMatchObject({
    error: { code: "MODEL_UNAVAILABLE", message: expect.stringContaining("Nothing was stored") },
  });
  await soon(() => asked.join()).toContain("SmolLM2");
});

test("at its deadline ask gives the routed notes, an encoding that has begun is finished, and an idle model unloads", async () => {
  const { model, hold, waiting } = await ownModel();
  const memory = await tempMemory({ model });
  const { call } = await overStdio(memory.path, ["--deadline", "1500ms", "--idle", "3s"]);
  await call("remember", { text: "Gate 2 is shut." });
  await soon(() => call("status")).toMatchObject({ deferred: 0 });
  const release = await hold();
  await memory.add("Pump 7 is offline.", { defer });
  expect(await call("ask", { question })).toMatchObject({
    answer: null,
    unread: "deadline",
    reason: expect.stringContaining("1.5s"),
    notes: [{ text: "Pump 7 is offline." }],
  });
  expect(waiting()).toBe(1);
  release();
  await soon(() => call("status")).toMatchObject({ deferred: 0, activity: { model: "unloaded" } });
});

test("a cancelled ask leaves the model's queue", async () => {
  const { model, hold, waiting } = await ownModel();
  const memory = await tempMemory({ model });
  await memory.add("Pump 7 is offline.");
  const { call } = await overStdio(memory.path, ["--deadline", "1h"]);
  const release = await hold();
  const cancel = new AbortController();
  const asking = call("ask", { question }, cancel.signal).catch(() => "cancelled");
  await soon(waiting).toBe(1);
  cancel.abort();
  expect(await asking).toBe("cancelled");
  await soon(waiting).toBe(0);
  release();
  expect((await call("ask", { question })).trace.steps).not.toEqual([]);
});

test("a pinned server says the same whatever other scopes hold, and changes nothing there", async () => {
  const { model } = await ownModel({ meaning: true });
  const memory = await tempMemory({ model });
  const [own] = (await memory.add("Pump 7 is offline.", { scope: "ops" })).ids;
  const { call, tools } = await overStdio(memory.path, ["--scope", "ops"]);
  expect((await tools()).map(({ name }) => name).join(" ")).toBe("remember recall ask list show forget status");
  const probes = async () => {
    const results = [];
    for (const [name, args] of [
      ["ask", { question: "How many distinct users are in web, and what is stock?" }],
      ["ask", { question }],
      ["recall", { question }],
      ["list", {}],
      ["list", { scope: "ops-eu" }],
      ["status", {}],
      ...[..."0123456789abcdef".split(""), own].map((id) => ["show", { id }] as const),
    ] as const)
      results.push(await call(name, args));
    return JSON.stringify(results, (key, value) => (/^(ms|loadMs|modelMs)$/.test(key) ? 0 : value));
  };
  const before = await probes();
  const texts = Array.from({ length: 40 }, (_, i) => `Pump ${i} is offline, and the web users know.`);
  const [foreign] = (await memory.add(texts, { scope: "ops-eu", defer })).ids;
  await memory.add("Pump 7 is offline.", { defer });
  await memory.sketch(users("abc"), { stream: "web", id: "user" });
  await memory.state.set("stock", 4);
  expect(await probes()).toBe(before);

  const { digest } = await memory.status();
  for (const [name, args, code] of [
    ["remember", { text: "Mine now.", replaces: foreign }, "NOT_FOUND"],
    ["remember", { text: "Mine now.", scope: "ops-eu" }, "INVALID_INPUT"],
    ["forget", { id: foreign, purge: true }, "NOT_FOUND"],
  ] as const)
    expect(await call(name, args)).toMatchObject({ error: { code } });
  await expect(call("state")).rejects.toThrow("not found");
  expect(await memory.status()).toMatchObject({ digest });

  const [next] = (await call("remember", { text: "Pump 7 runs.", replaces: own })).ids;
  const [rival] = (await memory.add({ text: "Pump 7 is sold.", scope: "ops-eu", replaces: own }, { defer })).ids;
  expect(await memory.show(next)).toMatchObject({ scope: "ops", conflicts: [rival] });
  const seen = [
    await call("show", { id: own }),
    await call("list"),
    await call("ask", { question: "Does pump 7 run?" }),
  ];
  expect(JSON.stringify(seen)).toContain(next);
  expect(JSON.stringify(seen)).not.toContain(rival);
});

test("a read-only server offers no write, adds nothing to the set, and makes no store", async () => {
  const { model } = await ownModel();
  const memory = await tempMemory({ model });
  await memory.add("Pump 7 is offline.", { defer });
  const { digest } = await memory.status();
  const { call, tools } = await overStdio(memory.path, ["--read-only"]);
  expect((await tools()).map(({ name, annotations }) => annotations!.readOnlyHint && name).join(" ")).toBe(
    "recall ask list show count state status",
  );
  await expect(call("remember", { text: "Gate 2 is shut." })).rejects.toThrow("not found");
  expect(await call("state", { action: "set", name: "n", value: 1 })).toHaveProperty("refused");
  expect((await call("ask", { question })).trace.blocks).toMatchObject([{ from: "encoded" }]);
  expect(await call("status")).toMatchObject({ digest, readOnly: true });

  const cwd = tempFolder();
  for (const flags of [[], ["--read-only", "--store", ".masread"]])
    expect(await runNode([BUILT_CLI, "mcp", "--no-download", ...flags], { cwd })).toMatchObject({
      code: 0,
      stdout: "",
    });
  expect(existsSync(join(cwd, ".masread"))).toBe(false);
  for (const flags of [
    ["--scope", " "],
    ["--deadline", "45"],
    ["--port", "1"],
  ])
    expect(await commandIn(cwd)("mcp", ...flags)).toMatchObject({ code: 2, stdout: "" });
});

test("the server keeps its replica in sync, both ways", async () => {
  const relay = await startRelay({ port: 0, data: tempFolder(), token: "admin" });
  onTestFinished(() => relay.close());
  const { model } = await ownModel();
  const [far, near] = [await tempMemory({ model, watch: true }), await tempMemory({ model })];
  await far.sync({ url: relay.url, create: "admin" });
  await near.join((await far.invite()).invite);
  const { call } = await overStdio(near.path, ["--writer", "near"]);
  await far.add("Pump 7 is offline.", { defer });
  await call("remember", { text: "Gate 2 is shut." });
  await soon(() => call("recall", { question })).toMatchObject({ notes: [{ text: "Pump 7 is offline." }] });
  await soon(() => far.list({ writer: "near" })).toMatchObject({ total: 1 });
  expect((await call("status")).relay).toEqual({ url: relay.url, readOnly: false });
});
