import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { sealFragment } from "../../store/fragment.ts";
import { checkFragment, Keys, openStore } from "../../store/index.ts";
import type { Draft } from "../../store/index.ts";
import { bytesUnder, tempFolder, tempMemory, tempReplica, tempStore, verifyStore } from "../fixtures.ts";

const keys = new Keys(Buffer.alloc(32, 7));
const draft: Draft = { meta: { kind: "retraction", notes: [], reason: "forgotten" }, payload: { words: "some" } };
const code = (code: string) => expect.objectContaining({ code });

describe("a fragment", () => {
  test("with any bit flipped, or cut anywhere, is refused", () => {
    const { header, payload } = sealFragment(draft, keys);
    const spoil = (bytes: Uint8Array, at: number, bit: number) =>
      bit === 8
        ? bytes.subarray(0, at % bytes.length)
        : Buffer.from(bytes).map((b, i) => (i === at % bytes.length ? b ^ (1 << bit) : b));
    fc.assert(
      fc.property(fc.nat(), fc.nat(8), (at, bit) => {
        expect(() => checkFragment({ header: spoil(header, at, bit), payload }, keys)).toThrow(code("DAMAGED"));
        expect(() => checkFragment({ header, payload: spoil(payload!, at, bit) }, keys)).toThrow(code("DAMAGED"));
      }),
      { seed: 1, numRuns: 200 },
    );
    expect(checkFragment({ header, payload }, keys).meta).toEqual(draft.meta);
  });

  test("of another store is refused", () => {
    expect(() => checkFragment(sealFragment(draft, new Keys(randomBytes(32))), keys)).toThrow(
      /not signed with this store's key/,
    );
  });

  test("of a later format is refused by name", () => {
    const signed = Buffer.of(2, 0x90);
    expect(() => checkFragment({ header: Buffer.concat([signed, keys.sign(signed)]) }, keys)).toThrow(
      code("NEWER_FORMAT"),
    );
  });

  test("of an unknown kind is kept whole", async () => {
    const store = tempStore();
    const fragment = sealFragment({ ...draft, meta: { kind: "hologram" } as never }, store.keys);
    store.merge([checkFragment(fragment, store.keys)]);
    store.reindex();
    expect([...store.fragments.all()]).toMatchObject([{ header: fragment.header, payload: fragment.payload }]);
    expect(await verifyStore(store)).toEqual([]);
  });
});

describe("keys", () => {
  test("derive the same names and tags in every release", () => {
    expect([keys.id, keys.name("content", "a"), keys.tag("word pump")]).toMatchInlineSnapshot(`
      [
        "830d7abf57b3940d6acb5803e2e4759f",
        "ab80a086c7f769cd0c80ac799f3635ac",
        68276377503312,
      ]
    `);
  });

  test("open sealed bytes only for their purpose", () => {
    const sealed = keys.seal(Buffer.from("x"), "payload");
    expect(keys.unseal(sealed, "payload").toString()).toBe("x");
    expect(() => keys.unseal(sealed, "header")).toThrow(code("DAMAGED"));
  });
});

describe("a store's folder", () => {
  test("holds no word of any note", async () => {
    const { memory, store } = await tempReplica();
    const words = { text: "zebrafish", subject: "quokka", scope: "wombat", writer: "axolotl", ref: "narwhal" };
    await memory.add(words, { defer: true });
    const bytes = bytesUnder(store.folder);
    expect(Object.values(words).filter((word) => bytes.includes(word))).toEqual([]);
  });

  test.skipIf(process.platform === "win32")("keeps its key private, and out of git", () => {
    const { folder } = tempStore();
    expect(statSync(join(folder, "key")).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");
  });

  test("has no key file under MASREAD_KEY, and opens only with that key", async () => {
    vi.stubEnv("MASREAD_KEY", "ab".repeat(32));
    const { path } = await tempMemory();
    expect(existsSync(join(path, "key"))).toBe(false);
    for (const other of ["cd".repeat(32), "a password", ""]) {
      vi.stubEnv("MASREAD_KEY", other);
      expect(() => openStore(path, {})).toThrow(code("WRONG_KEY"));
    }
  });

  test("is given no new key when its own is lost", () => {
    const { folder } = tempStore();
    rmSync(join(folder, "key"));
    expect(() => openStore(folder, {})).toThrow(/no key file/);
    expect(existsSync(join(folder, "key"))).toBe(false);
  });

  test("is never one that holds other files", () => {
    const project = tempFolder({ "README.md": "mine", ".gitignore": "dist" });
    expect(() => openStore(project, {})).toThrow(/holds other files/);
    const nearlyEmpty = tempFolder({ ".gitignore": "dist" });
    tempStore(nearlyEmpty);
    expect(readFileSync(join(nearlyEmpty, ".gitignore"), "utf8")).toBe("dist\n*\n");
  });

  test("of a later format is refused, and left untouched", () => {
    const folder = join(tempFolder(), "store");
    openStore(folder, {}).close();
    new Sqlite(join(folder, "store.db")).exec("PRAGMA user_version = 2").close();
    const before = bytesUnder(folder);
    expect(() => openStore(folder, {})).toThrow(code("NEWER_FORMAT"));
    expect(bytesUnder(folder).equals(before)).toBe(true);
  });
});
