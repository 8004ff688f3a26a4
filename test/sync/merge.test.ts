import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openStore } from "../../store/index.ts";
import type { Store } from "../../store/index.ts";
import { mergeStores } from "../../sync/index.ts";
import { addBlock, addNote, addNotes, blockOf, closing, folder, idsOf, kilobytes } from "./world.ts";
import { replica, SCRATCH, sibling, texts } from "./world.ts";

const secret = Buffer.alloc(32, 1);
const Edit = fc.record({ kind: fc.constantFrom("add", "add", "replace", "forget", "purge"), n: fc.nat(3) });
const Edits = fc.array(Edit, { maxLength: 5 });

async function edited(edits: { kind: string; n: number }[], ...from: Store[]): Promise<Store> {
  const store = closing(openStore(folder(SCRATCH), { secret }));
  for (const other of from) await mergeStores(store, other);
  for (const { kind, n } of edits) {
    const old = store.notes.list({}).slice(n % 2, (n % 2) + 1);
    if (kind === "forget") store.retract(old, "forgotten");
    else if (kind === "purge") store.purge(old);
    else await addNotes(store, [{ text: `Road ${n} is open.`, at: n, replaces: kind === "replace" ? old : [] }]);
  }
  return store;
}

const union = (...stores: Store[]) => edited([], ...stores);

/** Replicas that meet an unnamed fragment of a purged note each write their own purge, so ids are compared apart. */
const view = (store: Store) => ({
  notes: store.notes.list({}).map((id) => ({ ...store.notes.get(id), conflicts: store.notes.conflicts(id) })),
  payloads: [...store.fragments.all()].flatMap(({ id, payload }) => (payload ? [id] : [])).sort(),
});

test("merging is commutative, associative and idempotent, and loses nothing", async () => {
  const laws = fc.asyncProperty(Edits, Edits, Edits, Edits, async (shared, ...own) => {
    const base = await edited(shared);
    const [a, b, c] = [await edited(own[0], base), await edited(own[1], base), await edited(own[2], base)];
    const ab = await union(a, b);
    expect(view(await union(b, a))).toEqual(view(ab));
    const [left, right] = [await union(ab, c), await union(a, await union(b, c))];
    expect(view(left)).toEqual(view(right));
    expect(idsOf(left)).toEqual(expect.arrayContaining([a, b, c].flatMap(idsOf)));
    const digest = left.fragments.digest();
    for (const again of [a, b, c, left]) expect(await mergeStores(left, again)).toMatchObject({ digest });
    expect((await mergeStores(right, left)).digest).toBe((await mergeStores(left, right)).digest);
  });
  await fc.assert(laws, { seed: 4, numRuns: 20 });
});

test("two replacements of one note, made apart, both stay and are reported", async () => {
  const a = replica();
  const old = await addNote(a, "Gate code is 4410.");
  const b = sibling(a);
  await mergeStores(b, a);
  await addNotes(a, [{ text: "Gate code is 9027.", replaces: [old] }]);
  const conflicts = await addNotes(b, [{ text: "Gate code is 1111.", replaces: [old] }]);
  expect(await mergeStores(a, b)).toMatchObject({ conflicts });
  expect(texts(a)).toEqual(["Gate code is 1111.", "Gate code is 9027."]);
});

test("a merge copies the named blocks of the wanted model, and names one that is damaged", async () => {
  const a = replica();
  const bytes = kilobytes(30);
  const [good, bad] = [await addNote(a, "Good.", bytes), await addNote(a, "Bad.", bytes)];
  const { hash } = a.blocks.of(bad)[0]!;
  writeFileSync(a.blocks.path(hash), "rotten");
  await addBlock(a, good, kilobytes(1), "model-b");
  const local = await addNote(a, "Encoded again here.");
  await a.blocks.stage({ note: local, model: "model-a", bytes }, (block) => a.blocks.adopt(block));

  const b = sibling(a);
  expect(await mergeStores(b, a, { models: ["model-a"] })).toMatchObject({ refused: [{ id: hash, what: "block" }] });
  expect(b.blocks.all().map(({ note }) => note)).toEqual([good]);
  expect(await blockOf(b, good)).toEqual(bytes);
});

test("another store is refused", async () => {
  await expect(mergeStores(replica(), replica())).rejects.toMatchObject({ code: "WRONG_KEY" });
});
