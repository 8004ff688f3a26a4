import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { toMasreadError } from "../../dist/errors.js";
import { openStore } from "../../store/index.ts";
import { exportBundle } from "../../sync/index.ts";
import { bytesUnder, folder, SCRATCH, verifyStore } from "../sync/world.ts";
import { OPERATIONS, write } from "./operations.mjs";
import { launch } from "./processes.ts";

type Operation = keyof typeof OPERATIONS;

const SUBJECTS: Record<Operation, { before: string[]; after: string[] }> = {
  "a first write": { before: [], after: ["new"] },
  "a write": { before: ["kept", "old"], after: ["kept", "new", "old"] },
  "an import of files": { before: ["kept", "old"], after: ["kept", "new"] },
  // The bundle brings a note, and a purge.
  "an import of a bundle": { before: ["kept", "old"], after: ["kept", "new"] },
  "a purge": { before: ["kept", "old"], after: ["kept"] },
  "a repair": { before: ["kept", "old"], after: ["kept", "old"] },
};

async function prepareFiles(start: string, inputs: string) {
  const records = (...titles: string[]) =>
    titles.map((title, id) => JSON.stringify({ id, title, text: title })).join("\n");
  openStore(start, {}).close();
  writeFileSync(join(inputs, "notes.jsonl"), records("kept", "old"));
  await OPERATIONS["an import of files"](start, inputs);
  writeFileSync(join(inputs, "notes.jsonl"), records("kept", "new"));
}

/** `traces` are bytes of the old note that a purge must leave nowhere. */
async function prepare(operation: Operation, path: string) {
  const inputs = folder(SCRATCH);
  const start = join(inputs, "start");
  const traces: Buffer[] = [];
  const restore = () => {
    rmSync(path, { recursive: true, force: true });
    if (existsSync(start)) cpSync(start, path, { recursive: true });
  };
  if (operation === "an import of files") {
    // A file is named from the store's parent folder.
    await prepareFiles(path, inputs);
    cpSync(path, start, { recursive: true });
  } else if (operation !== "a first write") {
    await write(start, ["old", "kept"]);
    const store = openStore(start);
    const [kept, old] = store.notes.list({});
    traces.push(Buffer.from([...store.fragments.all()][0]!.payload!.subarray(0, 32)));
    traces.push(readFileSync(store.blocks.path(store.blocks.of(old!)[0]!.hash)).subarray(0, 32));
    if (operation === "a repair") store.db.run("UPDATE notes SET live = 0 WHERE id = ?", kept!);
    store.close();
    const other = join(inputs, "other");
    cpSync(start, other, { recursive: true });
    await write(other, ["new"]);
    const exporter = openStore(other);
    exporter.purge([old!]);
    await exportBundle(exporter, join(inputs, "bundle")).finally(() => exporter.close());
  }
  return { inputs, traces, restore };
}

/** The subjects of the live notes, after checking that the store is sound, and that no purge is half done. */
async function inspect(path: string, traces: Buffer[], whole: string[]) {
  const store = openStore(path, { latentOnly: true });
  try {
    expect(await verifyStore(store)).toEqual([]);
    const notes = store.notes.readable(store.notes.list({})).notes;
    const blockless = notes.filter(({ id, card }) => card.text === undefined && store.blocks.of(id).length === 0);
    expect(blockless.filter(({ card }) => whole.includes(card.subject!))).toEqual([]);
    const subjects = notes.map(({ card }) => card.subject!).sort();
    expect(traces.filter((trace) => !subjects.includes("old") && bytesUnder(path).includes(trace))).toEqual([]);
    return subjects;
  } finally {
    store.close();
  }
}

/** After an interruption nothing that was there is harmed, and doing it again finishes it. */
async function recover(operation: Operation, path: string, { inputs, traces }: Awaited<ReturnType<typeof prepare>>) {
  const { before, after } = SUBJECTS[operation];
  const whole = operation === "an import of a bundle" ? before : [...before, ...after];
  const lasting = before.filter((subject) => after.includes(subject));
  // The store of a repair was damaged to begin with.
  expect(operation === "a repair" ? lasting : await inspect(path, traces, whole)).toEqual(
    expect.arrayContaining(lasting),
  );
  expect((await OPERATIONS[operation](path, inputs))?.repair?.lost ?? []).toEqual([]);
  expect(await inspect(path, traces, after)).toEqual(after);
}

const disk = mkdtempSync(join(tmpdir(), "masread-disk-"));
const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).status === 0;
afterAll(() => {
  if (mounted) spawnSync("umount", [disk]);
  rmdirSync(disk);
});

describe.each(Object.keys(OPERATIONS) as Operation[])("%s", (operation) => {
  // Each step costs a process, and these two have about thirty. With FUZZ_SCALE set, none is left out.
  const stride = ["a first write", "a repair"].includes(operation) && !process.env["FUZZ_SCALE"] ? 4 : 1;

  test("survives kill -9 at each of its steps", async () => {
    const path = join(folder(SCRATCH), "store");
    const prepared = await prepare(operation, path);
    let step = 0;
    for (; ; step += stride) {
      prepared.restore();
      const [code, signal] = await once(
        launch("crasher.mjs", { operation, path, inputs: prepared.inputs, step }),
        "exit",
      );
      await recover(operation, path, prepared).catch((cause: unknown) => {
        throw new Error(`After step ${step}: ${String(cause)}`, { cause });
      });
      if (code === 0) break;
      expect(signal).toBe("SIGKILL");
    }
    expect(step).toBeGreaterThan(3);
  });

  // Mounting a file system takes root.
  test.skipIf(!mounted)("says that the disk is full wherever it fills up, and harms nothing", async () => {
    const [path, filler] = [join(disk, "store"), join(disk, "filler")];
    rmSync(path, { recursive: true, force: true });
    const prepared = await prepare(operation, path);
    let failures = 0;
    for (let room = 0; ; room += 3 * 4096, failures++) {
      prepared.restore();
      const { bavail, bsize } = statfsSync(disk);
      writeFileSync(filler, Buffer.alloc(bavail * bsize - room));
      const failure = await OPERATIONS[operation](path, prepared.inputs).then(() => undefined, toMasreadError);
      rmSync(filler);
      if (!failure) break;
      expect(failure.code, `${failure.message} with ${room} bytes free`).toBe("DISK_FULL");
      await recover(operation, path, prepared);
    }
    expect(await inspect(path, prepared.traces, SUBJECTS[operation].after)).toEqual(SUBJECTS[operation].after);
    expect(failures).toBeGreaterThan(3);
  });
});
