import fc from "fast-check";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import type { Memory } from "../../index.ts";
import { commandIn, deliver, tempFolder, tempMemory, tempReplica } from "../fixtures.ts";

const DEFER = { defer: true };
const USERS = { stream: "users", id: "user" };
const BY_DAY = { ...USERS, by: "time:day" };
const bytes = (text: string) => Readable.from([Buffer.from(text)]);
const rows = (from: number, to: number) =>
  `time,user\n${Array.from({ length: to - from }, (_, i) => `2025-03-0${1 + ((from + i) % 3)}T10:00Z,u${(from + i) % 700}\n`).join("")}`;
const distinct = async (memory: Memory, ...streams: string[]) => (await memory.count(streams)).distinct;

describe("a stream", () => {
  test("counts as one pass would, however the rows were split, repeated and spread over replicas", async () => {
    const once = await tempMemory();
    await once.sketch(bytes(rows(0, 1500)), BY_DAY);
    const expected = await once.count("users", { groups: true });
    expect(expected).toMatchObject({
      exact: false,
      low: expect.toSatisfy((low) => low <= 700),
      high: expect.toSatisfy((high) => high >= 700),
    });
    await fc.assert(
      fc.asyncProperty(fc.nat(1500), fc.nat(1500), async (a, b) => {
        const first = await tempReplica();
        const second = await tempReplica(first);
        await first.memory.sketch(bytes(rows(0, a)), BY_DAY);
        await first.memory.sketch(bytes(rows(0, Math.max(a, b))), BY_DAY);
        await second.memory.sketch(bytes(rows(Math.min(a, b), 1500)), BY_DAY);
        deliver(second.store, first.store, "backwards");
        expect(await first.memory.count("users", { groups: true })).toEqual(expected);
      }),
      { seed: 1, numRuns: 6 },
    );
  });

  test("gains no fragment from a file that it has seen", async () => {
    const memory = await tempMemory();
    await memory.sketch(bytes(rows(0, 900).trim()), BY_DAY);
    const { digest } = await memory.status();
    expect((await memory.sketch(bytes(rows(0, 900).trim()), BY_DAY)).changed).toBe(false);
    expect((await memory.status()).digest).toBe(digest);
  });

  test("counts a last line without a line break, and takes it back if the line turns out longer", async () => {
    const first = await tempReplica();
    const second = await tempReplica(first);
    expect((await first.memory.sketch(bytes("user\nalpha\nal"), USERS)).distinct).toBe(2);
    deliver(first.store, second.store);
    expect((await second.memory.sketch(bytes("user\nalpha\nalpha\nbeta"), USERS)).distinct).toBe(2);
    await second.memory.sketch(bytes("user\ngamma\n"), USERS);
    deliver(second.store, first.store);
    expect(await distinct(first.memory, "users")).toBe(3);
    expect((await first.memory.sketch(bytes("user\nalpha\nalpha\nbeta\n"), USERS)).distinct).toBe(3);
  });

  test("refuses another definition until it is forgotten, and a stale replica cannot spoil the new one", async () => {
    const { memory, store } = await tempReplica();
    const stale = await tempReplica({ store });
    const strict = { ...USERS, where: ["user!=u1"] };
    await memory.sketch(bytes(rows(0, 5)), strict);
    await expect(memory.sketch(bytes(rows(0, 5)), USERS)).rejects.toThrow(
      /counts --id user --where "user.*forget --stream/,
    );
    expect(
      (await memory.sketch(bytes(rows(0, 6)), { ...strict, stream: "Users", id: "USER", registers: 512 })).distinct,
    ).toBe(5);

    await memory.forget({ stream: "users" });
    await expect(memory.count("users")).rejects.toMatchObject({ code: "NOT_FOUND" });
    await memory.sketch(bytes(rows(0, 2)), USERS);
    await stale.memory.sketch(bytes(rows(0, 50)), strict);
    deliver(stale.store, store);
    expect(await distinct(memory, "users")).toBe(2);

    await memory.forget({ stream: "users" }, { purge: true });
    expect([...store.fragments.all()].filter(({ payload }) => payload)).toEqual([]);
  });

  test("that two replicas defined differently gives an error, not a mixed count", async () => {
    const first = await tempReplica();
    const second = await tempReplica(first);
    await first.memory.sketch(bytes(rows(0, 5)), USERS);
    await second.memory.sketch(bytes(rows(0, 5)), { ...USERS, id: "time" });
    deliver(second.store, first.store);
    await expect(first.memory.count("users")).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("gives groups, unions and overlaps, and lists the real names for a wrong one", async () => {
    const memory = await tempMemory();
    await memory.sketch(
      bytes(
        "time,user\n2025-03-01 09:00,a\n2025-03-01 10:00,b\n2025-03-02 09:00,b\n2025-03-02 09:30,c\n2025-03-02 11:00,d\n",
      ),
      { ...USERS, by: "time:hour" },
    );
    expect(
      await Promise.all(
        [["users:2025-03-02T09"], ["users:2025-03-02"], ["users:2025-03-01", "users:2025-03-02T11"]].map((specs) =>
          distinct(memory, ...specs),
        ),
      ),
    ).toEqual([2, 3, 3]);
    expect(await memory.overlap("users:2025-03-01", "users:2025-03-02")).toMatchObject({
      exact: true,
      union: 4,
      intersection: 1,
      jaccard: 0.25,
      containment: 0.5,
    });
    await memory.sketch(bytes("time,user\n2025-03-02 09:10,c\n"), { ...USERS, stream: "admins", by: "time:hour" });
    expect((await memory.overlap("admins", "users", { groups: true })).groups).toMatchObject({
      "2025-03-02T09": { intersection: 1, containment: 1 },
      "2025-03-01T09": { intersection: 0 },
    });
    await expect(memory.count("user")).rejects.toThrow(/There are: admins, users/);
    await expect(memory.count("users:2025-03-0")).rejects.toThrow(/It has: 2025-03-01T09/);
  });

  test("counts the identities of a note for as long as the note is live", async () => {
    const { memory, store } = await tempReplica();
    await memory.sketch(bytes("user\na\n"), { ...USERS, foldCase: true });
    const { ids } = await memory.add({ text: "A login failed.", identities: { users: ["A", "b"] } }, DEFER);
    await memory.add({ text: "A login failed.", identities: { users: "c" } }, DEFER);
    store.reindex();
    expect(await distinct(memory, "users")).toBe(3);
    await memory.forget(ids);
    expect(await distinct(memory, "users")).toBe(1);
    await memory.forget(ids, { purge: true });
    expect([...store.fragments.all()].filter(({ payload }) => payload)).toHaveLength(1);
  });
});

describe("state", () => {
  test("keeps exact decimals and text, through set, add, copy and swap", async () => {
    const { state } = await tempMemory();
    await state.set("x", 0.1);
    await state.add("x", "0.2");
    await state.set("version", "1.10");
    await state.copy("y", "x");
    await state.add("big", "9007199254740993");
    await state.set("__proto__", "odd");
    await state.swap("y", "version");
    expect(Object.entries((await state.get()).values)).toEqual([
      ["__proto__", "odd"],
      ["big", "9007199254740993"],
      ["version", 0.3],
      ["x", 0.3],
      ["y", "1.10"],
    ]);
    await expect(state.add("__proto__", 1)).rejects.toThrow(/holds text/);
    await expect(state.get("X")).rejects.toMatchObject({ code: "NOT_FOUND" });
  });

  test("counts concurrent adds, picks one of concurrent sets on both replicas, and shows the other", async () => {
    const a = await tempReplica();
    const b = await tempReplica(a);
    for (const [{ memory }, writer, amount] of [
      [a, "a", 2],
      [b, "b", 3],
    ] as const) {
      await memory.state.add("total", amount);
      await memory.state.add("total", 100, { key: "order-17" });
      await memory.state.add("total", 1000 * amount, { key: "not the same order" });
      await memory.state.set("owner", `team ${writer}`, { writer });
    }
    deliver(a.store, b.store, "backwards");
    deliver(b.store, a.store);
    const { values } = await a.memory.state.get();
    expect([values["total"], await b.memory.state.get()]).toEqual([5105, { values }]);
    const [lost, won] = (await a.memory.state.history("owner")).steps;
    expect([lost!.lostTo, won!.value, `team ${won!.writer}`]).toEqual([won!.id, values["owner"], values["owner"]]);
  });

  test("applies a file once unless told again, and nothing of one with a bad line", async () => {
    const { state } = await tempMemory();
    const folder = tempFolder({ "good.txt": "x = x + 5\ny = z\n", "bad.txt": "x = 1\nx == 2\n" });
    const good = join(folder, "good.txt");
    expect(await state.apply(good)).toMatchObject({ repeated: false, values: { x: 5 }, failures: [{ step: 2 }] });
    expect(await state.apply(good)).toMatchObject({ repeated: true, values: { x: 5 } });
    await expect(state.apply(join(folder, "bad.txt"))).rejects.toThrow(/bad\.txt.* 2/);
    expect((await state.apply(good, { again: true })).values).toEqual({ x: 10 });
    expect((await state.history("y")).steps[0]!.failed).toMatch(/z/);
    await state.add("x", 1, { key: "k" });
    await expect(state.add("x", 2, { key: "k" })).rejects.toThrow(/already used/);
  });
});

test("the commands print counts, overlaps and values", async () => {
  const masread = commandIn(tempFolder());
  const sketched = await masread.piped(
    `${rows(0, 9)},\n2025-03-01T10:00Z,\n`,
    "sketch",
    "-",
    "--stream",
    "users",
    "--id",
    "user",
    "--by",
    "time:day",
  );
  expect(sketched).toMatchObject({
    stdout: "users: 9 (exact), in 3 groups\n",
    stderr: expect.stringMatching(/Skipped 1 line:\n.*"user" is empty/),
  });
  await masread("add", "A login failed.", "--defer", "--identity", "users=u99");
  expect(await masread.json("count", "users", "--groups")).toMatchObject({
    distinct: 10,
    exact: true,
    groups: { "2025-03-01": { distinct: 3 } },
  });
  expect((await masread("overlap", "users:2025-03-01", "users")).stdout).toContain("containment   1.000 (exact)");
  await masread.piped("x = 4\n", "state", "apply", "-");
  await masread("state", "add", "x", "-1.5");
  expect(await masread.json("state", "get")).toEqual({ values: { x: 2.5 } });
});
