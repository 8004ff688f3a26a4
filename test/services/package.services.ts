import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODEL, PROJECT, runProgram, tempFolder } from "../fixtures.ts";

const PROGRAM = `
import { MasreadError, openMemory } from "masread";
import type { AskResult } from "masread";

const memory = await openMemory();
await memory.add({ text: "Pump 7 is offline.", ref: "ticket-12" });
const { answer, sources }: AskResult = await memory.ask("Which pump is offline?");
// @ts-expect-error The types are real ones.
const refusal: unknown = await memory.ask("Why?", { read: "loud" }).catch((error: unknown) => error);
const { notes } = await memory.status();
await memory.close();
console.log(JSON.stringify({ answer, ref: sources[0]?.ref, notes, code: refusal instanceof MasreadError && refusal.code }));
`;

test("from the tarball, in an empty folder, the command and the typed library store a note and answer from it", async () => {
  const cwd = tempFolder({ "package.json": '{ "type": "module" }', "program.ts": PROGRAM });
  // Where SQLite has to be compiled, that takes a fifth of the time without optimisation.
  const env = { MASREAD_MODEL: MODEL, CFLAGS: "-O0", CXXFLAGS: "-O0" };
  const run = async (file: string, ...args: string[]) => {
    const { code, stdout, stderr } = await runProgram(file, args, { cwd, env });
    expect(code === 0 ? "" : `${file} ${args.slice(0, 5).join(" ")}:\n${stdout}${stderr}`).toBe("");
    return stdout;
  };
  const masread = (...args: string[]) => run("npm", "exec", "--no", "--", "masread", ...args);

  const [{ filename, files }] = JSON.parse(await run("npm", "pack", PROJECT, "--foreground-scripts=false", "--json"));
  const paths = files.map(({ path }: { path: string }) => path) as string[];
  expect(
    paths.filter((path) => !/^(dist\/(?!bench\/|test\/|\.)|docs\/|[A-Z]+(\.md)?$|package\.json$)/.test(path)),
  ).toEqual([]);
  await run("npm", "install", "--prefer-offline", `./${filename}`, "@types/node@20");

  await masread("doctor");
  await masread("add", "The gate code is 9027.");
  expect(await masread("ask", "What is the gate code?")).toMatch(/^.*9027/);

  // Without skipLibCheck, so that a type which users do not get is an error.
  const tsc = join(PROJECT, "node_modules/.bin/tsc");
  await run(tsc, "--strict", "--module", "nodenext", "--types", "node", "program.ts");
  expect(JSON.parse(await run(process.execPath, "program.js"))).toEqual({
    answer: expect.stringContaining("Pump 7"),
    ref: "ticket-12",
    notes: 2,
    code: "INVALID_INPUT",
  });

  // What loads only on demand must find its dependencies too.
  const installed = join(cwd, "node_modules/masread/dist");
  const modules = readdirSync(installed, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".js") && !/static|main\.js$/.test(name))
    .map((name) => join(installed, name));
  const importAll = "for (const path of process.argv.slice(1)) await import(path)";
  await run(process.execPath, "--input-type=module", "-e", importAll, ...modules);
  expect(paths).toContain("dist/apps/web/static/index.html");
});
