import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startRelay } from "../../index.ts";
import type { InviteOptions, JoinOptions, Memory, MemoryOptions } from "../../index.ts";
import { tempFolder, tempMemory } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";

const DEFER = { defer: true };
const TOKEN = "the-admin-token-of-this-test";
const MARLIN = "The Marlin database listens on port 6417.";
const QUESTION = "Which port does the Marlin database listen on?";
const EVENTUALLY = { timeout: 30_000 };

const texts = async (memory: Memory) => (await memory.list()).notes.map(({ text }) => text!).sort();
const blockFrom = async (memory: Memory) => (await memory.ask(QUESTION)).trace.blocks[0]!.from;

async function registered(memory: Memory) {
  const data = tempFolder();
  const relay = await startRelay({ port: 0, data, token: TOKEN });
  onTestFinished(() => relay.close());
  await memory.sync({ url: relay.url, create: TOKEN });
  return {
    relay,
    blockFiles: () =>
      readdirSync(join(data, "blocks"), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()),
  };
}

async function guestOf(host: Memory, options: InviteOptions & JoinOptions & MemoryOptions = {}) {
  const guest = await tempMemory({ model: undefined, create: false, ...options });
  await guest.join((await host.invite(options)).invite, options);
  return guest;
}

describe("through a relay", () => {
  test("a latent-only replica answers from another's block, which it could never have made", async () => {
    const writer = await tempMemory();
    await writer.init({ latentOnly: true });
    await writer.add(MARLIN);
    await registered(writer);
    const reader = await guestOf(writer);
    expect(await reader.status()).toMatchObject({ latentOnly: true, model: "smollm2-135m", blocks: 1, unsent: 0 });
    expect(await reader.ask(QUESTION)).toMatchObject({
      answer: expect.stringContaining("6417"),
      trace: { blocks: [{ from: "disk" }] },
    });
  });

  test("a block that was not mirrored is fetched on demand, or made again when the relay is gone", async () => {
    vi.stubEnv("MASREAD_CACHE", tempFolder());
    const writer = await tempMemory({ model: await tinyQwen3() });
    await writer.add(MARLIN);
    const { relay } = await registered(writer);
    const [online, offline] = [await guestOf(writer, { blocks: false }), await guestOf(writer, { blocks: false })];
    expect([await blockFrom(online), await blockFrom(online)]).toEqual(["relay", "disk"]);
    await relay.close();
    expect(await blockFrom(offline)).toBe("encoded");
  });

  test("replicas with different models share notes, and each keeps only its own blocks", async () => {
    vi.stubEnv("MASREAD_CACHE", tempFolder());
    const first = await tempMemory({ model: await tinyQwen3() });
    await first.add(MARLIN);
    await registered(first);
    const second = await guestOf(first, { model: await tinyQwen3({ seed: 2 }) });
    expect(await blockFrom(second)).toBe("encoded");
    for (const memory of [second, first]) await memory.sync();
    const { digest } = await first.status();
    for (const memory of [second, first])
      expect(await memory.status()).toMatchObject({ blocks: 1, fragments: 3, digest });
  });

  test("a read-only replica refuses writes, and keeps the blocks that it makes outside the set", async () => {
    vi.stubEnv("MASREAD_CACHE", tempFolder());
    const writer = await tempMemory({ model: await tinyQwen3() });
    const { ids } = await writer.add(MARLIN, DEFER);
    await registered(writer);
    const reader = await guestOf(writer, { readOnly: true });
    for (const write of [reader.add("a"), reader.forget(ids), reader.state.set("x", 1)]) {
      await expect(write).rejects.toMatchObject({ code: "READ_ONLY" });
    }
    expect([await blockFrom(reader), await blockFrom(reader)]).toEqual(["encoded", "disk"]);
    expect(await reader.sync()).toMatchObject({ unsent: 0, digest: (await writer.status()).digest });
  });

  test("a purge takes the block from the relay and from each replica", async () => {
    vi.stubEnv("MASREAD_CACHE", tempFolder());
    const writer = await tempMemory({ model: await tinyQwen3() });
    const { ids } = await writer.add(MARLIN);
    const { blockFiles } = await registered(writer);
    const stale = await guestOf(writer);
    expect(blockFiles()).toHaveLength(1);
    await writer.forget(ids, { purge: true });
    for (const memory of [writer, stale, writer]) await memory.sync();
    expect([...blockFiles(), ...readdirSync(join(stale.path, "blocks"))]).toEqual([]);
    expect(await stale.show(ids[0]!)).toMatchObject({ state: "purged", text: null });
  });

  test("a watching memory stays in sync, sends its last note on closing, and tells of a revoked token", async () => {
    const host = await tempMemory({ watch: true });
    await registered(host);
    const errors: string[] = [];
    const guest = await guestOf(host, { name: "guest", watch: { onError: ({ code }) => errors.push(code) } });
    await host.add("from the host", DEFER);
    await vi.waitFor(async () => expect(await texts(guest)).toEqual(["from the host"]), EVENTUALLY);

    const brief = await guestOf(host, { watch: true });
    await brief.add("last words", DEFER);
    await brief.close();
    await vi.waitFor(async () => expect(await texts(host)).toContain("last words"), EVENTUALLY);

    await host.revoke((await host.invites()).invites.find(({ name }) => name === "guest")!.id);
    await vi.waitFor(() => expect(errors).toEqual(["WRONG_KEY"]), EVENTUALLY);
    expect((await guest.status()).relay!.error).toMatch(/token/);
  });

  test("joining in a folder with notes carries them over, but not what the store has forgotten, and keeps the old folder", async () => {
    const host = await tempMemory();
    await host.forget((await host.add(["theirs", "forgotten there"], DEFER)).ids[1]!);
    await registered(host);
    const guest = await tempMemory();
    await guest.add(["mine", "forgotten there"], DEFER);
    const { previous } = await guest.join((await host.invite()).invite);
    expect(previous).toMatchObject({ notes: 1, leftBehind: [{ reason: "It was forgotten here." }] });
    await host.sync();
    expect([await texts(host), await texts(guest)]).toEqual([
      ["mine", "theirs"],
      ["mine", "theirs"],
    ]);
    expect(await texts(await tempMemory({ path: previous!.path }))).toEqual(["forgotten there", "mine"]);
  });

  test("joining again never costs a replica its working token, or its right to write", async () => {
    const host = await tempMemory();
    await registered(host);
    const guest = await guestOf(host);
    const revoked = await host.invite();
    await host.revoke(revoked.id!);
    await expect(guest.join(revoked.invite)).rejects.toMatchObject({ code: "WRONG_KEY" });
    await guest.add("mine", DEFER);
    expect((await guest.join((await host.invite({ readOnly: true })).invite)).sync).toMatchObject({
      sent: { fragments: 1 },
    });
  });

  test("a join that fails leaves the folder's store in its place", async () => {
    const host = await tempMemory();
    await registered(host);
    const { invite, id } = await host.invite();
    await host.revoke(id!);
    const guest = await tempMemory();
    await guest.add("mine", DEFER);
    await expect(guest.join(invite)).rejects.toMatchObject({ code: "WRONG_KEY" });
    expect([await texts(guest), readdirSync(join(guest.path, ".."))]).toEqual([["mine"], [".masread"]]);
  });
});

describe("without a server", () => {
  test("a bundle and a merge each bring two replicas to one digest", async () => {
    const first = await tempMemory();
    const second = await guestOf(first);
    const bundle = join(tempFolder(), "notes.bundle");
    await first.add("one", DEFER);
    await first.export(bundle);
    expect((await second.import(bundle)).digest).toBe((await first.status()).digest);

    await first.add("two", DEFER);
    await second.add("three", DEFER);
    const merged = await first.merge(join(second.path, ".."));
    expect(merged).toMatchObject({ sameKey: true, digest: (await second.status()).digest });
    expect(await texts(second)).toEqual(["one", "three", "two"]);
  });

  test("a plain export is read back by add", async () => {
    const [first, second] = [await tempMemory(), await tempMemory()];
    await first.add(
      [{ text: 'a "b"\nc', subject: "s", ref: "r", scope: "ops", writer: "w", at: "2025-03-01T08:00Z" }, "plain"],
      DEFER,
    );
    const file = join(tempFolder(), "notes.jsonl");
    for (const _ of ["once", "again"]) await first.export(file, { plain: true });
    await expect(first.export(join(tempFolder({ "keep.txt": "mine" }), "keep.txt"))).rejects.toThrow(
      /no earlier export/,
    );
    expect(readFileSync(file, "utf8").trim().split("\n")).toHaveLength(2);
    await second.add({ files: [file] }, DEFER);
    const { text, subject, ref, scope, writer, at } = (await first.list({ scope: "ops" })).notes[0]!;
    expect((await second.list({ scope: "ops" })).notes).toMatchObject([{ text, subject, ref, scope, writer, at }]);
  });

  test("a merge across keys is one-way and repeatable, follows replacements, and revives nothing", async () => {
    const [here, there] = [await tempMemory(), await tempMemory()];
    const { ids } = await there.add(["gate code 4410", "unwanted", "gone there"], DEFER);
    await there.forget(ids[2]!);
    await there.add({ text: "login failed", identities: { users: "u3" } }, DEFER);
    await there.sketch(join(tempFolder({ "a.csv": "user\nu1\nu2\n" }), "a.csv"), { stream: "users", id: "user" });
    await there.state.set("x", 1);
    const before = await there.status();

    const leftBehind = [{ what: "The state's variables (1)" }];
    expect(await here.merge(there.path)).toMatchObject({ sameKey: false, notes: 3, streams: 1, leftBehind });
    expect((await here.count("users")).distinct).toBe(3);
    const { digest } = await here.status();
    expect(await here.merge(there.path)).toMatchObject({ notes: 0, streams: 0, digest });
    expect(await there.status()).toEqual(before);

    await here.forget((await here.recall("unwanted")).notes[0]!.id);
    await here.forget({ stream: "users" });
    await there.add({ text: "gate code 9027", replaces: ids[0] }, DEFER);
    expect(await here.merge(there.path)).toMatchObject({ leftBehind: { length: 3 } });
    expect(await texts(here)).toEqual(["gate code 9027", "login failed"]);
    expect((await here.status()).streams).toEqual([]);
  });

  test("a folder that is no store, or is this one, is refused", async () => {
    const memory = await tempMemory();
    const empty = tempFolder();
    for (const folder of [empty, memory.path])
      await expect(memory.merge(folder)).rejects.toMatchObject({ code: "INVALID_INPUT" });
    expect(existsSync(join(empty, "store.db"))).toBe(false);
  });
});
