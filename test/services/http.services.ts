import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { commandIn, tempMemory } from "../fixtures.ts";
import { ERAS, overHttp, ownModel, soon } from "./masread.ts";

const defer = true;
const question = "Which pump is offline?";

async function withPump(flags: string[] = []) {
  const rig = await ownModel();
  const memory = await tempMemory({ model: rig.model });
  await memory.add("Pump 7 is offline.");
  return { ...rig, memory, server: await overHttp(memory.path, flags) };
}

function linesOf(response: Response) {
  const lines: Record<string, unknown>[] = [];
  const reader = createInterface(Readable.fromWeb(response.body!)).on("error", () => {});
  reader.on("line", (line) => lines.push(JSON.parse(line)));
  return lines;
}

test("eight agents write and ask at once, and what was acknowledged survives kill -9", async () => {
  const { server, memory } = await withPump(["--writer", "default", "--deadline", "4m"]);
  const work = async (_: unknown, i: number) => {
    const { call } = await server.agent(i === 0 ? undefined : `agent-${i}`, ERAS[i % 2]);
    const [id] = (await call("remember", { text: `Valve ${i}1 is shut.` })).ids;
    await call("state", { action: "add", name: "done", value: 1 });
    expect((await call("ask", { question: `Is valve ${i}1 shut?` })).trace.steps[0].mask).toEqual([id]);
    await call("remember", { text: `Valve ${i}2 is open.` });
  };
  await memory.state.set("done", 0);
  await Promise.all(Array.from({ length: 8 }, work));
  server.child.kill("SIGKILL");
  await once(server.child, "exit");
  expect(await memory.verify()).toMatchObject({ ok: true, notes: 17 });
  expect(await memory.state.get()).toEqual({ values: { done: 8 } });
  for (const writer of ["default", "agent-7"]) expect((await memory.list({ writer })).total).toBe(2);
});

test("the queue is fair, and a call is cancelled for its own client alone, in both eras of the protocol", async () => {
  const { server, hold, waiting } = await withPump(["--deadline", "1h"]);
  const [greedy, polite] = [await server.agent(), await server.agent()];
  let release = await hold();
  const order: string[] = [];
  const flood = Array.from({ length: 8 }, () => greedy.call("ask", { question }).then(() => order.push("greedy")));
  await soon(waiting).toBe(1);
  await greedy.call("status");
  const one = polite.call("ask", { question }).then(() => order.push("polite"));
  await polite.call("status");
  release();
  await Promise.all([...flood, one]);
  expect(order.indexOf("polite")).toBeLessThan(3);

  for (const era of ERAS) {
    // Fresh clients number their requests alike.
    const [quitter, stayer] = [await server.agent(undefined, era), await server.agent(undefined, era)];
    const [first, second] = [new AbortController(), new AbortController()];
    release = await hold();
    const quitting = quitter.call("ask", { question }, first.signal).catch(() => {});
    await soon(waiting).toBe(1);
    const staying = stayer.call("ask", { question });
    await stayer.call("status");
    first.abort();
    await quitting;
    await quitter.call("status");
    release();
    expect((await staying).trace.steps).not.toEqual([]);

    release = await hold();
    const again = quitter.call("ask", { question }, second.signal).catch(() => {});
    await soon(waiting).toBe(1);
    second.abort();
    await again;
    await soon(waiting).toBe(0);
    release();
  }
});

test("the JSON API gives the library's results, streams an answer, and names what is wrong", async () => {
  const { server, memory, hold } = await withPump();
  const { api, send } = server;
  const note = { text: "Tür 2 ist zu.", subject: null, ref: "t-2", at: "2025-03-01T08:00Z" };
  expect(await api("remember?writer=Zo%C3%AB", note)).toMatchObject({ status: 200, added: 1 });
  expect(await api("list", { writer: "Zoë" })).toMatchObject({
    notes: [{ text: note.text, ref: "t-2", at: "2025-03-01T08:00:00.000Z" }],
  });
  expect(await api("recall", { question })).toEqual({ status: 200, ...(await memory.recall(question)) });

  const body = JSON.stringify({ question, read: "colocated" });
  const lines = linesOf(await send("/api/ask", { body, headers: { accept: "application/x-ndjson" } }));
  await soon(() => lines.at(-1)).toMatchObject({ result: { trace: { read: "colocated" } } });
  expect([...new Set(lines.flatMap(Object.keys))]).toEqual(["routing", "text", "step", "result"]);
  await hold();
  expect(await api("ask", { question, deadlineMs: 50 })).toMatchObject({ status: 200, unread: "deadline" });

  for (const [name, args, status, code] of [
    ["remember", { text: "Secret.", scopes: "hr" }, 400, "INVALID_INPUT"],
    ["remember?scope=hr", { text: "Secret." }, 400, "INVALID_INPUT"],
    ["remember", [], 400, "INVALID_INPUT"],
    ["remember", { text: "x".repeat(200_001) }, 413, "LIMIT_EXCEEDED"],
    ["show", { id: "zz" }, 404, "NOT_FOUND"],
    ["constructor", {}, 404, "NOT_FOUND"],
  ] as const)
    expect(await api(name, args)).toMatchObject({ status, error: { code } });
  for (const bad of ["{", Buffer.from('{"text":"T\xfcr"}', "latin1")])
    expect((await send("/api/remember", { body: bad })).status).toBe(400);
  expect((await send("/api/status", { method: "GET" })).status).toBe(405);
  expect((await memory.list()).total).toBe(2);

  const open = await send("/api/changes", { method: "GET" });
  linesOf(open);
  server.child.kill("SIGTERM");
  expect(await once(server.child, "exit")).toEqual([0, null]);
});

test("it listens on loopback, and refuses a wrong token, host or origin, and a large body", async () => {
  await ownModel();
  const memory = await tempMemory();
  const { url, token, tokenFile } = await overHttp(memory.path);
  const { port, host } = new URL(url);
  const statusOf = async (path: string, headers: object, body = ['{"text":"Let in."}']) => {
    const all = { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers };
    const sent = request({ host: "127.0.0.1", port, path, method: "POST", headers: all, agent: false });
    sent.on("error", () => {});
    for (const chunk of body) sent.write(chunk);
    const [response] = await once(sent.end(), "response");
    return response.resume().statusCode;
  };
  for (const path of ["/mcp", "/api/remember"]) {
    for (const authorization of ["", "Bearer", `Bearer ${token}x`, token])
      expect(await statusOf(path, { authorization })).toBe(401);
    for (const foreign of [{ host: `other.test:${port}` }, { host: `localhost.other.test` }])
      expect(await statusOf(path, foreign)).toBe(403);
    for (const origin of ["http://other.test", "null", "http://127.0.0.1:1"])
      expect(await statusOf(path, { origin })).toBe(403);
    expect(await statusOf(path, { "content-length": 2 ** 21 + 1 })).toBe(413);
    expect(await statusOf(path, {}, [" ".repeat(2 ** 21), "{}"])).toBe(413);
  }
  expect((await memory.list()).total).toBe(0);
  expect(await statusOf("/api/remember", { origin: `http://${host}` })).toBe(200);
  expect(await statusOf("/api/remember", { host: `localhost:${port}` })).toBe(200);
  expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
  const listener = `0100007F:${Number(port).toString(16).toUpperCase().padStart(4, "0")} 00000000:0000`;
  expect(process.platform !== "linux" || readFileSync("/proc/net/tcp", "latin1").includes(listener)).toBe(true);
  expect(await commandIn(memory.path)("ui", "--store", ".", "--port", port)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is in use"),
  });
  expect((await overHttp(memory.path)).token).toBe(token);
});

test("a pinned, read-only server has a token of its own, and its API and feed keep to its terms", async () => {
  await ownModel();
  const memory = await tempMemory();
  const [own] = (await memory.add("Pump 7 is offline.", { scope: "ops", defer })).ids;
  const [narrow, wide] = [await overHttp(memory.path, ["--scope", "ops", "--read-only"]), await overHttp(memory.path)];
  const headers = { authorization: `Bearer ${narrow.token}` };
  expect((await wide.send("/api/list", { headers })).status).toBe(401);

  const [near, far] = [narrow, wide].map(async ({ send }) => linesOf(await send("/api/changes", { method: "GET" })));
  const [told, all] = [await near!, await far!];
  await soon(() => [told.length, all.length]).toEqual([1, 1]);
  const [foreign] = (await memory.add({ text: "Pump 9 is sold.", scope: "hr" }, { defer })).ids;
  await soon(() => all.at(-1)).toMatchObject({ notes: 2 });
  await sleep(1000);
  expect(told).toHaveLength(1);
  await memory.add({ text: "Pump 7 runs.", replaces: own }, { defer });
  await soon(() => told).toMatchObject([{ notes: 1 }, { notes: 1 }]);

  for (const [name, args, status] of [
    ["history", { id: foreign }, 404],
    ["findings", { scope: "hr" }, 400],
    ["count", {}, 404],
    ["state", {}, 404],
    ["remember", { text: "Gate 2 is shut." }, 403],
    ["forget", { id: own }, 403],
  ] as const)
    expect(await narrow.api(name, args)).toMatchObject({ status });
});
