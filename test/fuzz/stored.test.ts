/** A mutant that fails its signature or seal never meets a parser. So these are signed and sealed after the mutation. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadEngine } from "../../model/index.ts";
import { Sketch } from "../../sketch/index.ts";
import { sealFragment } from "../../store/fragment.ts";
import { blobNameOf, readHeader, writeHeader } from "../../store/header.ts";
import { checkFragment, Keys } from "../../store/index.ts";
import { carve } from "../../store/repair/carve.ts";
import { Variables } from "../../store/variables.ts";
import { tempFolder, tempMemory, tempStore } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";
import { addNote, folder, SCRATCH, sibling } from "../sync/world.ts";
import { mutants, outcomesOf } from "./mutate.ts";

test("a signed header is read or refused", async () => {
  const keys = new Keys(Buffer.alloc(32, 7));
  const meta = { kind: "retraction" as const, notes: [], reason: "purged" as const };
  const { id } = sealFragment({ meta }, keys);
  const { header } = sealFragment({ meta, payload: {}, block: blobNameOf(Buffer.of(1)), purges: [id] }, keys);
  const signing = (body: Buffer) => checkFragment({ header: Buffer.concat([body, keys.sign(body)]) }, keys);
  expect(await outcomesOf(mutants(header.subarray(0, -64), 1500), signing)).toEqual([
    "DAMAGED",
    "NEWER_FORMAT",
    "taken",
  ]);
});

test("a fragment of any kind with a garbled meta or payload is indexed and read, or refused", async () => {
  const store = tempStore(folder(SCRATCH));
  const source = await tempMemory({ path: store.folder });
  const { ids } = await source.add({ text: "Pump 7 is offline.", scope: "ops" }, { defer: true });
  await source.sketch(join(tempFolder({ "a.csv": "user\nann\nbo\n" }), "a.csv"), { stream: "users", id: "user" });
  await source.state.set("x", 4);
  await source.forget(ids);
  const { keys } = store;
  const seen = new Set<string>();
  for (const fragment of store.fragments.all()) {
    const into = sibling(store);
    const names = readHeader(fragment.header);
    const take = (sealed: Uint8Array, payload?: Uint8Array) => {
      const header = writeHeader({ ...names, sealed, payload: payload && blobNameOf(payload) }, keys);
      into.db.exec("BEGIN");
      try {
        into.merge([checkFragment({ header, payload }, keys)]);
        into.notes.readable(into.notes.list({}));
        for (const head of into.streams.heads()) into.streams.merged(head);
        new Variables(into.db, keys).current();
      } finally {
        into.db.exec("ROLLBACK");
      }
    };
    const metas = mutants(keys.unseal(names.sealed, "header"), 100);
    const payloads = fragment.payload ? mutants(keys.unseal(fragment.payload, "payload"), 200) : [];
    const outcomes = [
      ...(await outcomesOf(metas, (meta) => take(keys.seal(meta, "header"), fragment.payload))),
      ...(await outcomesOf(payloads, (payload) => take(names.sealed, keys.seal(payload, "payload")))),
    ];
    for (const outcome of outcomes) seen.add(outcome);
  }
  expect([...seen].filter((outcome) => outcome !== "NEWER_FORMAT").sort()).toEqual(["DAMAGED", "taken"]);
});

test.each([3, 500])("a sketch of %i identities is read or refused", async (size) => {
  const sketch = new Sketch(16);
  for (let i = 0; i < size; i++) sketch.add(`user${i}`);
  const counting = (bytes: Buffer) => expect(Sketch.fromBytes(bytes).count().distinct).toBeGreaterThanOrEqual(0);
  expect(await outcomesOf(mutants(sketch.toBytes(), 1000), counting)).toEqual(["DAMAGED", "NEWER_FORMAT", "taken"]);
});

test("llama.cpp gets a block only in the model's shape, and answers whatever its numbers are", async () => {
  const engine = await loadEngine(await tinyQwen3());
  onTestFinished(() => engine.close());
  const block = await engine.encode("Pump");
  const extremes = [0, 127, 255].map((byte) => Buffer.from(block).fill(byte, 10));
  const inputs = [...mutants(block, 60, 12), ...mutants(block, 6), ...extremes];
  expect(await outcomesOf(inputs, (bytes) => engine.restate(bytes))).toEqual(["DAMAGED", "NEWER_FORMAT", "taken"]);
});

test("carving ends on any bytes, and finds what the damage has spared", async () => {
  const store = tempStore();
  for (const words of [3, 300, 200]) await addNote(store, Array.from({ length: words }, (_, i) => `w${i}`).join(" "));
  store.db.scrub();
  const whole = readFileSync(join(store.folder, "store.db"));
  const ruin = folder(SCRATCH);
  const found = (bytes: Buffer) => {
    writeFileSync(join(ruin, "store.db"), bytes);
    writeFileSync(join(ruin, "store.db-wal"), bytes.subarray(100));
    return [...carve(ruin)];
  };
  const fragments = [...store.fragments.all()].map(({ header, payload }) => ({ header, payload }));
  expect(found(Buffer.from(whole).fill(0, 0, 4096))).toEqual(expect.arrayContaining(fragments));
  const row = whole.indexOf(fragments[1]!.header) - 80;
  for (const edited of mutants(whole.subarray(row, row + 20), 100)) {
    const bytes = Buffer.from(whole);
    edited.copy(bytes, row, 0, 20);
    expect(found(bytes)).toContainEqual(fragments[2]);
  }
});
