import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { BUILT_CLI, commandIn, flipByte, MODEL, runNode, tempFolder } from "../fixtures.ts";

test("a note that one process adds is answered by the next, from its block, with only the question evaluated", async () => {
  const root = tempFolder();
  const masread = commandIn(root);
  await masread("init", "--model", MODEL);
  const filler = "The hall was painted in spring, and the floor is swept on Fridays. ".repeat(3);
  const { ids } = await masread.json("add", `${filler}The gate code is 9027.`, "--ref", "ticket-12");
  const { answer, sources, trace } = await masread.json("ask", "What is the gate code?");
  expect(answer).toContain("9027");
  expect(sources).toMatchObject([{ id: ids[0], ref: "ticket-12" }]);
  expect(trace.blocks).toMatchObject([{ from: "disk" }]);
  expect(trace.evaluatedTokens).toBeLessThan(trace.blocks[0].tokens);

  const explained = await masread("ask", "What is the gate code?", "--explain");
  expect(explained.stdout).toMatch(
    /Routing by gate, code.*holds: gate, code.*Read under the mask of \w+: \d+ tokens evaluated.*said: .*9027/s,
  );

  flipByte(join(root, ".masread", "blocks", readdirSync(join(root, ".masread", "blocks"))[0]!));
  expect(await masread("verify")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("does not match its hash"),
  });
});

test("the first write makes the store at the git root and says so, and it is found from below", async () => {
  const root = tempFolder({ ".git/HEAD": "" });
  mkdirSync(join(root, "a/b"), { recursive: true });
  const masread = commandIn(join(root, "a/b"));
  expect(await masread("list")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("There is no store"),
  });
  expect((await masread("add", " ")).code).toBe(2);
  expect(existsSync(join(root, ".masread"))).toBe(false);

  const added = await masread.piped("Pump 7 is offline.\n", "add", "-", "--defer");
  expect(added.stdout).toMatch(/^\w{32}\n$/);
  expect(added.stderr).toContain(`Created a store at ${join(root, ".masread")}`);
  expect(await commandIn(join(root, "a")).json("status")).toMatchObject({ notes: 1, deferred: 1 });
  expect(await commandIn(tempFolder(), { MASREAD_STORE: join(root, ".masread") }).json("status")).toMatchObject({
    notes: 1,
  });
  expect(await commandIn(tempFolder()).json("status", "--store", join(root, ".masread"))).toMatchObject({ notes: 1 });
});

test("notes are listed, shown, replaced and forgotten by a prefix of their id", async () => {
  const masread = commandIn(tempFolder());
  const [old] = (await masread.json("add", "Gate code is 4410", "--defer", "--scope", "ops", "--writer", "guard")).ids;
  const [id] = (await masread.json("add", "Gate code is 9027", "--defer", "--replaces", old.slice(0, 8))).ids;
  expect(await masread.json("show", old.slice(0, 8))).toMatchObject({
    state: "replaced",
    replacedBy: [id],
    writer: "guard",
  });
  expect((await masread("recall", "gate", "code", "--scope", "ops")).stdout).toMatch(
    /in ops\n {4}Gate code is 9027\n$/,
  );
  expect((await masread("forget", id.slice(0, 8), "--purge")).stdout).toBe(`Purged ${id.slice(0, 12)}\n`);
  expect(await masread.json("list")).toEqual({ notes: [], total: 0 });
});

test("wrong usage or input exits with 2, and no evidence with 3", async () => {
  const masread = commandIn(tempFolder({ "notes.md": "text" }));
  await masread("add", "Pump 7 is offline.", "--defer");
  const wrong = [
    ["frobnicate"],
    ["add"],
    ["add", "notes.md"],
    ["add", "--file", "none.md"],
    ["show", "zz"],
    ["recall", "pump", "-k", "0"],
    ["ask", "pump", "--read", "loud"],
    ["init", "--model", "gpt"],
  ];
  for (const args of wrong) expect([args, (await masread(...args)).code]).toEqual([args, 2]);
  expect((await masread("recall", "kayak")).code).toBe(3);
  const asked = await masread("ask", "Who owns the kayak?", "--json");
  expect([asked.code, JSON.parse(asked.stdout).answer]).toEqual([3, null]);
  expect(await masread.json("show", "zz")).toMatchObject({ error: { code: "NOT_FOUND" } });
});

test("a note's control characters never reach the terminal", async () => {
  const masread = commandIn(tempFolder());
  await masread("add", "red \x1b[31m alert \x07", "--defer", "--writer", "\x1b]0;title");
  const { stdout } = await masread("list");
  expect(stdout).toContain("red \\x1b[31m alert \\x07");
  expect(stdout).not.toContain("\x1b");
});

test("recall loads neither llama.cpp nor Yjs", async () => {
  const hooks = `export function resolve(name, context, next) {
    if (/^(node-llama-cpp|yjs)/.test(name)) throw new Error("loaded " + name);
    return next(name, context);
  }`;
  const cwd = tempFolder({
    "hooks.mjs": hooks,
    "guard.mjs": `(await import("node:module")).register("./hooks.mjs", import.meta.url);`,
  });
  const guarded = (...args: string[]) =>
    runNode(["--import", pathToFileURL(join(cwd, "guard.mjs")).href, BUILT_CLI, ...args], { cwd });
  await guarded("add", "Pump 7 is offline.", "--defer");
  expect(await guarded("recall", "pump")).toMatchObject({ code: 0, stderr: "" });
  expect((await guarded("ask", "pump", "--model", MODEL)).stderr).toContain("loaded node-llama-cpp");
});

test("the demo answers one hop and two, beside the colocated read, and leaves no store", async () => {
  const cwd = tempFolder();
  const { asked } = await commandIn(cwd, { TMPDIR: cwd }).json("demo", "--model", MODEL);
  expect(asked).toMatchObject([
    { answer: expect.stringContaining("5290"), trace: { read: "masked" } },
    { trace: { read: "colocated" } },
    { answer: expect.stringContaining("6417"), sources: [{ writer: "code-agent" }, { writer: "infra-agent" }] },
    { trace: { read: "colocated" } },
    { answer: null },
  ]);
  expect(readdirSync(cwd)).toEqual([]);
});
