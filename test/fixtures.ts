import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { openMemory } from "../index.ts";
import type { MemoryOptions } from "../index.ts";
import { checkFragment, findDamage, openStore, problemsOf } from "../store/index.ts";
import type { Founding, Store } from "../store/index.ts";

export const MODEL = "smollm2-135m";
export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const BUILT_LIBRARY = new URL("../dist/index.js", import.meta.url).href;
export const BUILT_CLI = fileURLToPath(new URL("../dist/apps/cli/main.js", import.meta.url));

/** A folder that is removed after the test, with these files in it. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "masread-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function tempMemory(options: MemoryOptions = {}) {
  const memory = await openMemory({ model: MODEL, ...options, path: options.path ?? join(tempFolder(), ".masread") });
  onTestFinished(() => memory.close());
  return memory;
}

export function tempStore(path = join(tempFolder(), ".masread"), founding: Founding = {}) {
  const store = openStore(path, founding);
  onTestFinished(() => store.close());
  return store;
}

/** A memory, and its store for looking underneath. With `of`, it is another replica of that one. */
export async function tempReplica(of?: { store: Store }) {
  const store = tempStore(undefined, { secret: of?.store.keys.secret, latentOnly: of?.store.latentOnly });
  return { store, memory: await tempMemory({ path: store.folder }) };
}

/** Hands over headers and payloads, one at a time. */
export function deliver(from: Store, to: Store, order: "forwards" | "backwards" = "forwards") {
  const fragments = [...from.fragments.all()];
  for (const fragment of order === "forwards" ? fragments : fragments.reverse())
    to.merge([checkFragment(fragment, to.keys)]);
}

export const verifyStore = async (store: Store) => problemsOf(await findDamage(store));

/** All bytes of all files under a folder. */
export function bytesUnder(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Buffer.concat(files.map((file) => readFileSync(join(file.parentPath, file.name))));
}

export function flipByte(path: string, at = 40) {
  const bytes = readFileSync(path);
  bytes[at]! ^= 1;
  writeFileSync(path, bytes);
}

export function runProgram(file: string, args: string[], { cwd = tmpdir(), input = "", env = {} } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(file, args, { cwd, env: { ...process.env, ...env } }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode ?? -1, stdout, stderr }),
    );
    child.stdin!.end(input);
  });
}

export const runNode = (args: string[], options?: Parameters<typeof runProgram>[2]) =>
  runProgram(process.execPath, args, options);

/** The built command, run in `cwd`. */
export function commandIn(cwd: string, env: Record<string, string> = {}) {
  const run = (...args: string[]) => runNode([BUILT_CLI, ...args], { cwd, env });
  return Object.assign(run, {
    json: async (...args: string[]) => JSON.parse((await run(...args, "--json")).stdout),
    piped: (input: string, ...args: string[]) => runNode([BUILT_CLI, ...args], { cwd, env, input }),
  });
}
