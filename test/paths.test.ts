import { existsSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { move, realPath } from "../paths.ts";
import { tempFolder, tempMemory } from "./fixtures.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, renameSync: vi.fn(fs.renameSync) };
});

function refuse(): never {
  throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
}

function pretend(platform: NodeJS.Platform) {
  const real = process.platform;
  Object.defineProperty(process, "platform", { value: platform });
  onTestFinished(() => {
    Object.defineProperty(process, "platform", { value: real });
    vi.mocked(renameSync).mockReset();
  });
}

test("on Windows, a move waits for a file that is open, and then says what to close", () => {
  const folder = tempFolder({ a: "" });
  pretend("win32");
  vi.mocked(renameSync).mockImplementationOnce(refuse).mockImplementationOnce(refuse);
  move(join(folder, "a"), join(folder, "b"));
  expect(existsSync(join(folder, "b"))).toBe(true);
  vi.mocked(renameSync).mockImplementation(refuse);
  expect(() => move(join(folder, "b"), join(folder, "c"))).toThrow(/Close the programs/);
});

test("elsewhere, a move that is refused is not tried again", () => {
  const folder = tempFolder({ a: "" });
  pretend("darwin");
  vi.mocked(renameSync).mockImplementationOnce(refuse);
  expect(() => move(join(folder, "a"), join(folder, "b"))).toThrow("not permitted");
});

test("a path through a link, as macOS has for its temporary folder, names the same file and the same store", async () => {
  const [real, link] = [tempFolder({ "notes.md": "Pump 7 is offline." }), join(tempFolder(), "link")];
  symlinkSync(real, link, "junction");
  expect(realPath(join(link, "new", "file"))).toBe(join(real, "new", "file"));

  const memory = await tempMemory({ path: join(link, ".masread"), create: false });
  const files = [join(real, "notes.md")];
  expect((await memory.add({ files }, { dryRun: true })).preview).toMatchObject([{ ref: "notes.md" }]);
  await memory.add({ files }, { defer: true });
  await expect(memory.export(join(real, ".masread", "notes.bundle"))).rejects.toThrow(/outside the store/);
});
