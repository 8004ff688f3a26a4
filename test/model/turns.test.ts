import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Turns } from "../../model/turns.ts";
import { tempFolder } from "../fixtures.ts";

const BUILT_TURNS = new URL("../../dist/model/turns.js", import.meta.url).href;

let cache: string;
beforeEach(() => {
  vi.stubEnv("MASREAD_CACHE", (cache = tempFolder()));
  vi.stubEnv("MASREAD_TURNS", "");
});

const tickets = () => readdirSync(join(cache, "turns"));

function inProcess(body: string) {
  const script = `import { Turns } from "${BUILT_TURNS}"; import fs from "node:fs"; const turns = new Turns(); ${body}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], { cwd: cache });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

async function holder() {
  const child = inProcess(`turns.take(() => new Promise(() => { console.log("in"); setInterval(() => {}, 1000); }));`);
  await once(child.stdout, "data");
  return child;
}

test("processes never compute at once", async () => {
  const body = `for (let i = 0; i < 40; i++) await turns.take(async () => {
    fs.appendFileSync("log", "("); await new Promise((done) => setTimeout(done, 2)); fs.appendFileSync("log", ")"); });`;
  await Promise.all([1, 2, 3, 4].map(() => once(inProcess(body), "exit")));
  expect(readFileSync(join(cache, "log"), "utf8")).toBe("()".repeat(160));
  expect(tickets()).toEqual([]);
});

test("one that has much to do goes to the back after each turn", async () => {
  const order: string[] = [];
  const [busy, second, third] = [new Turns(), new Turns(), new Turns()];
  const use = (turns: Turns, name: string) => turns.take(async () => void order.push(await sleep(5, name)));
  await Promise.all([use(busy, "a"), use(busy, "a"), use(busy, "a"), use(second, "b"), use(third, "c")]);
  expect(order.join("")).toBe("abcaa");
});

test.each(["SIGKILL", "SIGSTOP"] as const)("a holder that gets %s is passed over", async (signal) => {
  const child = await holder();
  const work = vi.fn(async () => "done");
  const waiting = new Turns().take(work);
  await sleep(100);
  expect(work).not.toHaveBeenCalled();
  child.kill(signal);
  expect(await waiting).toBe("done");
  expect(tickets()).toEqual([]);
});

test("a call that is cancelled leaves either queue at once, and closing waits for no other process", async () => {
  await holder();
  const [turns, work] = [new Turns(), vi.fn(async () => {})];
  const [first, second] = [new AbortController(), new AbortController()];
  const [onMachine, inLine] = [turns.take(work, first.signal), turns.take(work, second.signal)];
  await vi.waitFor(() => expect(tickets()).toHaveLength(2));
  second.abort();
  await expect(inLine).rejects.toThrow(/abort/);
  first.abort();
  await expect(onMachine).rejects.toThrow(/abort/);
  expect(await turns.after(async () => tickets())).toHaveLength(1);
  expect(work).not.toHaveBeenCalled();
});

test("nobody waits with MASREAD_TURNS=off, or where the cache cannot be written", async () => {
  await holder();
  vi.stubEnv("MASREAD_TURNS", "off");
  expect(await new Turns().take(async () => tickets())).toHaveLength(1);
  vi.stubEnv("MASREAD_TURNS", "");
  vi.stubEnv("MASREAD_CACHE", join(tempFolder({ file: "" }), "file"));
  expect(await new Turns().take(async () => "done")).toBe("done");
});

test.runIf(process.platform === "linux")("a process on other cores is not waited for", async () => {
  await holder();
  const [held] = tickets();
  const [number, pid, cores] = held!.split("-");
  const elsewhere = `${number}-${pid}-${(1n << BigInt(4 * cores!.length)).toString(16)}-0`;
  vi.stubEnv("MASREAD_CACHE", (cache = tempFolder({ [`turns/${elsewhere}`]: "" })));
  expect(await new Turns().take(async () => tickets())).toContain(elsewhere);
});
