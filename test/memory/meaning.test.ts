import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import type { Memory, RecallOptions } from "../../index.ts";
import { EMBEDDER, loadEmbedder } from "../../model/index.ts";
import type { NoteId, Store } from "../../store/index.ts";
import { bytesUnder, commandIn, deliver, tempFolder, tempMemory, tempReplica, tempStore } from "../fixtures.ts";

const DEFER = { defer: true };
const DOG = "we adopted a beagle puppy last weekend";
const NOTES = ["Ana bought a Toyota", "Ana likes green tea", "Ana moved to Lisbon", "the wifi is down again", DOG];
/** It shares no word with any note. */
const PET = "Do they own a dog?";

const recalled = async (memory: Memory, question: string, options?: RecallOptions) =>
  (await memory.recall(question, options)).notes.map(({ text }) => text);
const vectorIn = (store: Store, id: string) => store.notes.get(id as NoteId)!.card!.sidecar.meaning?.vector;

beforeEach(() => void vi.stubEnv("MASREAD_MEANING", ""));

describe("routing by meaning", () => {
  test("finds a note in other words, and nothing for an unrelated question", async () => {
    const memory = await tempMemory();
    await memory.add(NOTES, DEFER);
    expect((await recalled(memory, "What car does Ana drive?"))[0]).toBe("Ana bought a Toyota");
    expect((await recalled(memory, "what does ana drink"))[0]).toBe("Ana likes green tea");
    expect(await recalled(memory, PET)).toEqual([DOG]);
    expect(await recalled(memory, "What is the boiling point of mercury?")).toEqual([]);
    expect((await memory.activity()).model).toBe("unloaded");
  });

  test("does not take texts that the embedder cannot read to be alike", async () => {
    const memory = await tempMemory();
    await memory.add(["打印机坏了", "Der Drucker im zweiten Stock funktioniert nicht", "Принтер сломался"], DEFER);
    for (const question of ["鲸鱼吃磷虾", "Welche Farbe haben reife Bananen?", "Какого цвета бананы?"])
      expect(await recalled(memory, question)).toEqual([]);
  });

  test("tells look-alikes apart by their names and numbers", async () => {
    const memory = await tempMemory();
    const invoices = ["card", "cheque", "wire", "cash"].map((way, i) => `invoice ${4400 + i} was settled by ${way}`);
    const facts = [
      ["vorath", "kelendb"],
      ["quilmo", "munosdb"],
      ["tazrik", "fendb"],
    ].flatMap(([service, database], i) => [
      `the ${service} service stores its orders in the ${database} database`,
      `the ${database} database listens on port ${7000 + i}`,
    ]);
    await memory.add([...invoices, ...facts], DEFER);
    expect((await recalled(memory, "did we use a credit card for invoice 4402?"))[0]).toBe(invoices[2]);
    const hops = await recalled(memory, "which port does the database of the vorath service listen on?", { k: 2 });
    expect(new Set(hops)).toEqual(new Set(facts.slice(0, 2)));
  });

  test("keeps the newest of several like notes near the top", async () => {
    const memory = await tempMemory();
    const places = ["hallway", "office", "kitchen", "bedroom", "garden", "cellar", "attic"];
    await memory.add(
      places.map((place) => `Mary is in the ${place}.`),
      DEFER,
    );
    await memory.add("Mary travelled to the bathroom.", DEFER);
    expect(await recalled(memory, "Where is Mary?", { k: 3 })).toContain("Mary travelled to the bathroom.");
  });

  test("lets a note without a vector win by its words", async () => {
    const memory = await tempMemory();
    await (await tempMemory({ path: memory.path, meaning: false })).add("The car is parked on level 3.", DEFER);
    await memory.add(NOTES, DEFER);
    expect((await recalled(memory, "Where is the car parked?"))[0]).toBe("The car is parked on level 3.");
    expect((await recalled(memory, "What car does Ana drive?"))[0]).toBe("Ana bought a Toyota");
  });

  test("honours filters, retractions and routeBy", async () => {
    const memory = await tempMemory();
    const { ids } = await memory.add({ text: DOG, scope: "home" }, DEFER);
    expect(await recalled(memory, PET, { scope: "home" })).toEqual([DOG]);
    expect(await recalled(memory, PET, { scope: "work" })).toEqual([]);
    await memory.forget(ids);
    expect(await recalled(memory, PET)).toEqual([]);

    await memory.add({ text: DOG }, DEFER);
    await memory.add({ text: DOG, routeBy: "bought a Toyota" }, DEFER);
    await memory.add({ text: DOG }, DEFER);
    expect(await recalled(memory, PET)).toEqual([]);
    expect(await recalled(memory, "Which car?")).toEqual([DOG]);
  });

  test("sees what another handle adds to a page that it has open", async () => {
    const memory = await tempMemory();
    await memory.add(NOTES[0]!, DEFER);
    expect(await recalled(memory, PET)).toEqual([]);
    await (await tempMemory({ path: memory.path })).add(DOG, DEFER);
    expect(await recalled(memory, PET)).toEqual([DOG]);
  });

  test("works in a latent-only store", async () => {
    const memory = await tempMemory();
    await memory.init({ latentOnly: true });
    const { ids } = await memory.add([DOG, NOTES[0]!]);
    expect((await memory.recall(PET)).notes.map(({ id }) => id)).toEqual([ids[0]]);
  });
});

describe("vectors", () => {
  test("are those of the published weights", async () => {
    // The first elements of the unit vector, from the safetensors file in single precision.
    const expected = [0.0677, 0.0635, 0.0487, 0.0793, 0.0374, 0.0027, 0.0394, -0.0071];
    const { vector } = await (await loadEmbedder()).embed("This is an example sentence");
    expected.forEach((value, i) => expect(Math.abs(vector[i]! / EMBEDDER.scale - value)).toBeLessThan(0.008));
  });

  test("are never in the clear, and go with a purge", async () => {
    const { memory, store } = await tempReplica();
    const { ids } = await memory.add(DOG, DEFER);
    const vector = vectorIn(store, ids[0]!)!;
    const page = store.db.value<Buffer>("SELECT sealed FROM vector_pages")!.subarray(0, 64);
    expect(vector).toHaveLength(384);
    expect(bytesUnder(store.folder).includes(vector.subarray(0, 32))).toBe(false);
    expect(bytesUnder(store.folder).includes(page)).toBe(true);
    await memory.forget(ids, { purge: true });
    expect(bytesUnder(store.folder).includes(page)).toBe(false);
    expect(store.vectors.any).toBe(false);
  });

  test("outlast a damaged page and a rebuilt index", async () => {
    const { memory, store } = await tempReplica();
    await memory.add(NOTES, DEFER);
    store.db.run("UPDATE vector_pages SET sealed = zeroblob(100)");
    expect(await recalled(memory, PET)).toEqual([DOG]);
    store.reindex();
    expect(await recalled(memory, PET)).toEqual([DOG]);
  });

  test("travel with their fragments, in a bundle, and into a store with another key", async () => {
    const first = await tempReplica();
    await first.memory.add(NOTES, DEFER);
    const [second, third, foreign] = [await tempReplica(first), await tempReplica(first), await tempReplica()];
    deliver(first.store, second.store, "backwards");
    await third.memory.import((await first.memory.export(join(tempFolder(), "notes.bundle"))).path);
    await (await tempMemory({ path: foreign.store.folder, meaning: false })).merge(first.store.folder);
    const question = "What car does Ana drive?";
    expect(await second.memory.recall(question)).toEqual(await first.memory.recall(question));
    for (const { memory } of [second, third, foreign]) expect(await recalled(memory, PET)).toEqual([DOG]);
  });

  test("are left out of a store without meaning and its invitees, until `encode` adds them", async () => {
    const memory = await tempMemory();
    await memory.init({ meaning: false });
    const { ids } = await memory.add(NOTES, DEFER);
    expect(vectorIn(tempStore(memory.path), ids[0]!)).toBeUndefined();
    const guest = await tempMemory({ create: false });
    await guest.join((await memory.invite()).invite);
    expect((await guest.status()).meaning).toBe(false);

    const before = await memory.list();
    expect(await memory.init({ meaning: true })).toMatchObject({ meaning: true, unembedded: NOTES.length });
    expect(await recalled(memory, PET)).toEqual([]);
    expect(await memory.encode({ blocks: false })).toMatchObject({ embedded: NOTES.length, encoded: 0 });
    expect(await memory.encode({ blocks: false })).toMatchObject({ embedded: 0 });
    expect(await recalled(memory, PET)).toEqual([DOG]);
    expect(await memory.list()).toEqual(before);
  });

  test("stay when a handle without the embedder adds the note again", async () => {
    const memory = await tempMemory();
    await memory.add(DOG, DEFER);
    await (await tempMemory({ path: memory.path, meaning: false })).add(DOG, DEFER);
    expect(await recalled(memory, PET)).toEqual([DOG]);
  });
});

describe("without the embedder", () => {
  /** A hub that drops every connection after `delay`, and a cache that has no model. */
  async function cutOff(delay = 0) {
    const hub = { requests: 0 };
    const server = createServer(({ socket }) => {
      hub.requests++;
      setTimeout(() => socket.destroy(), delay);
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    vi.stubEnv("MASREAD_CACHE", tempFolder());
    return hub;
  }

  test("the commands work by words, and say so", async () => {
    const folder = tempFolder();
    await (await tempMemory({ path: join(folder, ".masread") })).add(DOG, DEFER);
    await cutOff();
    const masread = commandIn(folder);
    const added = await masread("add", "Pump 7 is offline.", "--defer");
    expect(added).toMatchObject({ code: 0, stderr: expect.stringMatching(/words alone.*cannot be reached/) });
    expect(await masread("recall", "Which pump is offline?")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Pump 7"),
      stderr: expect.stringMatching(/words alone.*cannot be reached/),
    });
  });

  test("a slow failure is waited for once, until `encode` tries again", async () => {
    const hub = await cutOff(3100);
    const memory = await tempMemory();
    await memory.add(NOTES[0]!, DEFER);
    expect((await memory.add(DOG, DEFER)).wordsOnlyBecause).toMatch(/cannot be reached/);
    expect(hub.requests).toBe(1);
    expect(await memory.encode({ blocks: false })).toMatchObject({ embedded: 0, wordsOnlyBecause: expect.any(String) });
    expect(hub.requests).toBe(2);
  });

  test("`download: false` asks no hub", async () => {
    const hub = await cutOff();
    const memory = await tempMemory({ download: false });
    expect((await memory.add(DOG, DEFER)).wordsOnlyBecause).toMatch(/not on this machine/);
    expect(await recalled(memory, "beagle")).toEqual([DOG]);
    expect(hub.requests).toBe(0);
  });
});
