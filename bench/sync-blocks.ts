/** How fast blocks move through a relay, beside a plain HTTP download of the same files, and in how much memory. */
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { median, printTable } from "./report.ts";
import { addNote } from "./sync-notes.ts";
import { finish, newFolder, newReplica, newStore, start } from "./sync-rig.ts";
import type { Outcome } from "./sync-rig.ts";

const BLOCK_BYTES = 5e6;

const { values } = parseArgs({
  options: {
    data: { type: "string" },
    blocks: { type: "string", default: "200" },
    runs: { type: "string", default: "5" },
  },
});
const [blocks, runs] = [Number(values.blocks), Number(values.runs)];

const { relay, owner } = await newStore();
for (let n = 0; n < blocks; n++) await addNote(owner, `Passage ${n}.`, randomBytes(BLOCK_BYTES));
const upload = await finish({ job: "sync", path: owner.folder });
const files = await start({ job: "files", folder: join(owner.folder, "blocks") });
const names = owner.blocks.all().map(({ hash }) => hash);

async function download(durable: boolean): Promise<Outcome> {
  const into = newFolder();
  const outcome = await finish({ job: "download", url: files.url, names, into, durable });
  rmSync(into, { recursive: true });
  return outcome;
}

async function firstSync(): Promise<Outcome> {
  const replica = await newReplica(owner);
  const outcome = await finish({ job: "sync", path: replica.folder });
  if (replica.blocks.usage().count !== blocks) throw new Error("The replica did not get every block.");
  replica.close();
  rmSync(replica.folder, { recursive: true });
  return outcome;
}

const [plain, durable, synced]: [Outcome[], Outcome[], Outcome[]] = [[], [], []];
for (let run = 0; run < runs; run++) {
  plain.push(await download(false));
  durable.push(await download(true));
  synced.push(await firstSync());
}
await files.end();
const relayPeak = (await relay.end()).peakBytes;

const speedOf = (outcomes: Outcome[]): number => (blocks * BLOCK_BYTES) / 1000 / median(outcomes.map(({ ms }) => ms));
const transfers = {
  "Plain HTTP download": plain,
  "Plain download, checked by SHA-256 and flushed": durable,
  "`sync`, down": synced,
  "`sync`, up": [upload],
};
printTable(
  `${blocks} blocks of 5 MB over loopback, medians. The relay peaked at ${(relayPeak / 1e6).toFixed(0)} MB`,
  ["Transfer", "n", "MB/s", "Of plain", "Of checked and flushed", "Client's peak MB"],
  Object.entries(transfers).map(([name, outcomes]) => {
    const shares = [plain, durable].map((baseline) => `${((100 * speedOf(outcomes)) / speedOf(baseline)).toFixed(0)}%`);
    const peak = Math.max(...outcomes.map(({ peakBytes }) => peakBytes)) / 1e6;
    return [name, outcomes.length, speedOf(outcomes).toFixed(0), ...shares, peak.toFixed(0)];
  }),
);
