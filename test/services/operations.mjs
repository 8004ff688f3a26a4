// What the tests of faults interrupt. The store is latent-only, where a lost block is a lost note.
import { join } from "node:path";
import { openMemory } from "../../dist/index.js";
import { Tagger } from "../../dist/routing/index.js";
import { openStore } from "../../dist/store/index.js";
import { writeNotes } from "../../dist/writers/index.js";

/** The store never looks inside a block. */
const ENGINE = { name: "none", fingerprint: "none", encode: async (text) => Buffer.alloc(30_000, text) };

export async function write(path, texts) {
  const store = openStore(path, { latentOnly: true });
  const notes = texts.map((text) => ({ text, subject: text }));
  const writing = { store, tagger: new Tagger(store.keys), engine: async () => ENGINE, onNote: () => {} };
  await writeNotes(notes, writing).finally(() => store.close());
}

async function call(path, work) {
  const memory = await openMemory({ path, model: "/no/such/model.gguf", meaning: false, create: false });
  return work(memory).finally(() => memory.close());
}

const purgeOld = async (memory) => {
  const { notes } = await memory.list();
  const old = notes.filter(({ subject }) => subject === "old").map(({ id }) => id);
  if (old.length > 0) await memory.forget(old, { purge: true });
};

/** Each takes the store's folder, and that of its inputs. */
export const OPERATIONS = {
  "a first write": (path) => write(path, ["new"]),
  "a write": (path) => write(path, ["new"]),
  "an import of files": (path, inputs) =>
    call(path, (memory) => memory.add({ files: [join(inputs, "notes.jsonl")] }, { defer: true })),
  "an import of a bundle": (path, inputs) => call(path, (memory) => memory.import(join(inputs, "bundle"))),
  "a purge": (path) => call(path, purgeOld),
  "a repair": (path) => call(path, (memory) => memory.verify({ repair: true })),
};
