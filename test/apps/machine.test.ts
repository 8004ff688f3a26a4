/** What masread says on a machine that lacks something. */
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startRelay } from "../../index.ts";
import type { Check } from "../../index.ts";
import { cacheFolder } from "../../model/index.ts";
import { BUILT_CLI, commandIn, MODEL, PROJECT, runProgram, tempFolder, tempMemory } from "../fixtures.ts";
import { ADMIN } from "../sync/world.ts";

const NOTE = "The gate code is 9027.";
const QUESTION = "What is the gate code?";

/** Root may write anywhere, unless it gives that up. */
const UNPRIVILEGED = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] : [];

/** The command in a folder of its own, started through the program `under`. */
function command({ under = [] as string[], cli = BUILT_CLI, cwd = tempFolder(), env = {} }) {
  const [file, ...rest] = [...under, process.execPath, cli];
  const run = (...args: string[]) =>
    runProgram(file, [...rest, ...args], { cwd, env: { MASREAD_MODEL: MODEL, ...env } });
  const doctor = async () => {
    const { code, stdout } = await run("doctor", "--json");
    return { code, ...complaintsIn(JSON.parse(stdout).checks) };
  };
  return Object.assign(run, { doctor });
}

function complaintsIn(checks: Check[]) {
  const others = checks.filter(({ status }) => status !== "ok");
  return Object.fromEntries(others.map(({ name, status, message }) => [name, `${status}: ${message}`]));
}

const failure = (pattern: RegExp) => ({ code: 1, stderr: expect.stringMatching(pattern) });

function readOnly(folder: string) {
  chmodSync(folder, 0o555);
  onTestFinished(() => chmodSync(folder, 0o755));
  return folder;
}

async function closedPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `http://127.0.0.1:${port}`;
}

test("doctor finds nothing wrong with this machine, and leaves nothing behind", async () => {
  const cwd = tempFolder();
  const { code, stdout } = await commandIn(cwd)("doctor", "--model", MODEL);
  expect(stdout.match(/^\S+ +\S+/gm)!.map((start) => start.replace(/^ok +/, ""))).toEqual(
    "node sqlite llama.cpp store temp cache model network memory".split(" "),
  );
  expect([code, readdirSync(cwd)]).toEqual([0, []]);
});

test("doctor names a wrong key, a missing model file, and a relay that is down", async () => {
  const memory = await tempMemory();
  const relay = await startRelay({ port: 0, data: tempFolder(), token: ADMIN });
  await memory.sync({ url: relay.url, create: ADMIN });
  expect((await memory.doctor()).checks.at(-1)).toEqual({
    name: "relay",
    status: "ok",
    message: `${relay.url} answers`,
  });
  await relay.close();
  const { ok, checks } = await memory.doctor();
  expect([ok, complaintsIn(checks)]).toEqual([true, { relay: expect.stringMatching(/^warning: Cannot reach/) }]);

  vi.stubEnv("MASREAD_KEY", "0".repeat(64));
  const other = await tempMemory({ path: memory.path, create: false, model: join(tempFolder(), "none.gguf") });
  expect(complaintsIn((await other.doctor()).checks)).toMatchObject({
    store: expect.stringMatching(/^failed: MASREAD_KEY is not the key/),
    model: expect.stringMatching(/^failed: There is no model file/),
  });
});

test("with no network and no model, notes are stored, and ask and doctor name the hub", async () => {
  const masread = command({ env: { MASREAD_CACHE: tempFolder(), HF_ENDPOINT: await closedPort() } });
  const reason = /127\.0\.0\.1:\d+\/ cannot be reached \(ECONNREFUSED\).*HF_ENDPOINT.*GGUF/;
  expect(await masread("add", NOTE)).toMatchObject({ code: 0, stderr: expect.stringMatching(reason) });
  expect(await masread("ask", QUESTION)).toMatchObject(failure(reason));
  expect(await masread.doctor()).toEqual({
    code: 1,
    model: expect.stringMatching(/^warning: .*271 MB/),
    network: expect.stringMatching(reason),
  });
});

test.runIf(process.platform === "linux")("with too little memory, the message has both figures", async () => {
  const masread = command({ under: ["prlimit", "--data=300000000"] });
  const reason = /too little memory: smollm2-135m needs at least 345 MB, and the limit is 300 MB.*--model/;
  expect(await masread("add", NOTE)).toMatchObject({ code: 0, stderr: expect.stringMatching(reason) });
  expect(await masread("ask", QUESTION)).toMatchObject(failure(reason));
  expect(await masread.doctor()).toEqual({ code: 1, memory: expect.stringMatching(reason) });
});

test("a container's limit on memory counts too", async () => {
  const memory = await tempMemory();
  const limit = vi.spyOn(process, "constrainedMemory").mockReturnValue(256e6);
  onTestFinished(() => limit.mockRestore());
  await memory.add(NOTE, { defer: true });
  await expect(memory.ask(QUESTION)).rejects.toMatchObject({
    code: "MODEL_UNAVAILABLE",
    message: expect.stringContaining("the limit is 256 MB"),
  });
});

describe.skipIf(process.platform === "win32")("a read-only folder", () => {
  test("is named where a store would be made, or is", async () => {
    const cwd = readOnly(tempFolder());
    const masread = command({ under: UNPRIVILEGED, cwd });
    expect(await masread("add", NOTE)).toMatchObject(failure(/\.masread: it is read-only.*--store/));
    expect(await masread.doctor()).toEqual({ code: 1, store: expect.stringMatching(/read-only.*--store/) });

    const memory = await tempMemory();
    await memory.close();
    const store = ["--store", memory.path];
    expect((await masread("add", NOTE, "--defer", ...store)).code).toBe(0);
    readOnly(memory.path);
    for (const args of [["list"], ["verify"]])
      expect(await masread(...args, ...store)).toMatchObject(failure(/\.masread: it is read-only.*--store/));
  });

  test("is named where a model would be fetched, or a block is moved", async () => {
    const folder = readOnly(tempFolder());
    const cache = command({ under: UNPRIVILEGED, env: { MASREAD_CACHE: folder, HF_ENDPOINT: await closedPort() } });
    expect(await cache("add", NOTE, "--encode")).toMatchObject(failure(/models: it is read-only.*MASREAD_CACHE/));
    expect(await cache.doctor()).toMatchObject({ cache: expect.stringMatching(/^failed.*read-only.*MASREAD_CACHE/) });

    const temp = command({ under: UNPRIVILEGED, env: { TMPDIR: folder } });
    expect(await temp("add", NOTE)).toMatchObject(failure(/masread-scratch.*: it is read-only.*TMPDIR/));
    expect(await temp.doctor()).toEqual({ code: 1, temp: expect.stringMatching(/read-only.*TMPDIR/) });
  });

  test("does as a cache that holds the model", async () => {
    const folder = tempFolder();
    symlinkSync(join(cacheFolder(), "models"), join(folder, "models"));
    const masread = command({ under: UNPRIVILEGED, env: { MASREAD_CACHE: readOnly(folder) } });
    await masread("add", NOTE, "--defer");
    expect(await masread("ask", QUESTION)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^.*9027/) });
    expect(await masread.doctor()).toEqual({ code: 0, cache: expect.stringMatching(/^warning/) });
  });
});

describe("an install whose SQLite could not be built", () => {
  function installWithoutSqlite() {
    const root = tempFolder();
    for (const name of ["dist", "package.json"]) cpSync(join(PROJECT, name), join(root, name), { recursive: true });
    mkdirSync(join(root, "node_modules"));
    for (const name of readdirSync(join(PROJECT, "node_modules")).filter((each) => each !== "better-sqlite3"))
      symlinkSync(join(PROJECT, "node_modules", name), join(root, "node_modules", name), "junction");
    return {
      driver: join(root, "node_modules/better-sqlite3"),
      masread: command({ cli: join(root, "dist/apps/cli/main.js") }),
    };
  }

  test("says so, with both ways out", async () => {
    const { masread } = installWithoutSqlite();
    const reason = /better-sqlite3, is not installed.*no compiler.*Node 22\.14.*install masread again/;
    expect(await masread("add", NOTE)).toMatchObject(failure(reason));
    expect(await masread.doctor()).toEqual({ code: 1, sqlite: expect.stringMatching(reason) });
  });

  test.runIf(existsSync(join(PROJECT, "node_modules/bindings")))(
    "names scripts that did not run, and a binary of another Node",
    async () => {
      const { driver, masread } = installWithoutSqlite();
      for (const name of ["lib", "package.json"])
        cpSync(join(PROJECT, "node_modules/better-sqlite3", name), join(driver, name), { recursive: true });
      expect(await masread("add", NOTE)).toMatchObject(failure(/was not built.*scripts are off.*npm rebuild/));
      mkdirSync(join(driver, "build"));
      writeFileSync(join(driver, "build/better_sqlite3.node"), "another Node's");
      expect(await masread("add", NOTE)).toMatchObject(failure(/does not load.*npm rebuild/));
    },
  );

  test.runIf(Number(process.versions["napi"]) < 10)("does not load a driver that would crash this Node", async () => {
    const { driver, masread } = installWithoutSqlite();
    mkdirSync(driver);
    writeFileSync(join(driver, "package.json"), '{ "version": "13.2.0" }');
    expect(await masread("add", NOTE)).toMatchObject(failure(/13\.2\.0, which needs Node 22\.14.*better-sqlite3@12/));
  });
});
