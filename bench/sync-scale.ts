/** How a sync of one new note, and a first sync, grow with the store. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { syncOnce } from "../sync/index.ts";
import type { NewNote } from "../writers/index.ts";
import { median, printTable, timed } from "./report.ts";
import { addNote, addNotes } from "./sync-notes.ts";
import { finish, newReplica, newStore } from "./sync-rig.ts";

const WORDS = 12;
const SAMPLES = 40;
/** The first syncs pay for a cold compiler, which would flatter the larger sizes. */
const WARM_UP = 150;

const { values } = parseArgs({
  options: { data: { type: "string", default: "../shared/data" }, notes: { type: "string", default: "100000" } },
});
const sizes = [100, 10, 1].map((divisor) => Number(values.notes) / divisor);

const words = ["hotpotqa", "2wiki", "musique"]
  .flatMap((set) =>
    readFileSync(join(values.data, set, "corpus.jsonl"), "utf8")
      .trim()
      .split("\n"),
  )
  .flatMap((line) => (JSON.parse(line) as { text: string }).text.split(" "));

function* notesBetween(from: number, to: number): Generator<NewNote> {
  for (let n = from; n < to; n++) yield { text: words.slice(n * WORDS, (n + 1) * WORDS).join(" "), ref: String(n) };
}

const { relay, owner } = await newStore();
const rows = [];
for (const size of sizes) {
  await addNotes(owner, notesBetween(owner.notes.count(), size));
  await syncOnce(owner);
  const replica = await newReplica(owner);
  const first = await finish({ job: "sync", path: replica.folder });
  if (replica.notes.count() !== owner.notes.count()) throw new Error("The replica did not get every note.");
  const [up, down]: [number[], number[]] = [[], []];
  for (let n = 0; n < WARM_UP + SAMPLES; n++) {
    await addNote(owner, `Reading ${n} of ${size} is normal.`);
    up.push((await timed(() => syncOnce(owner))).ms);
    down.push((await timed(() => syncOnce(replica))).ms);
  }
  replica.close();
  rows.push({ size, first, up: median(up.slice(WARM_UP)), down: median(down.slice(WARM_UP)) });
}
await relay.end();

const [small, middle] = [rows[0]!, rows[1]!];
printTable(
  `A sync of one new note, without starting Node, medians of ${SAMPLES}`,
  ["Notes", "Sending, ms", "Ratio", "Receiving, ms", "Ratio"],
  rows.map(({ size, up, down }) => [size, ...[up, up / small.up, down, down / small.down].map((x) => x.toFixed(1))]),
);
printTable(
  `A first sync of deferred notes of ${WORDS} words, indexing included, n = 1`,
  ["Notes", "Seconds", `Time a note, beside ${middle.size}`, "Peak MB"],
  rows.slice(1).map(({ size, first }) => {
    const ratio = first.ms / size / (middle.first.ms / middle.size);
    return [size, (first.ms / 1000).toFixed(1), ratio.toFixed(2), (first.peakBytes / 1e6).toFixed(0)];
  }),
);
