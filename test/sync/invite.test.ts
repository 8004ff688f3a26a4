import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createInvite, joinStore, listInvites, parseInvite, remoteOf, syncOnce } from "../../sync/index.ts";
import { ADMIN, closing, folder, guest, offLoopback, owner, relay, replica } from "./world.ts";

const failure = (code: string) => expect.objectContaining({ code });

test("without a relay, an invite carries the key, latent-only and the model", async () => {
  const store = replica({ latentOnly: true, model: "smollm2-360m" });
  const joined = await guest(store);
  expect([joined.keys.id, joined.latentOnly, joined.settings.get("model")]).toEqual([
    store.keys.id,
    true,
    "smollm2-360m",
  ]);
  expect(remoteOf(joined)).toBeUndefined();
  await expect(syncOnce(joined)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  await expect(createInvite(store, { readOnly: true })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("an invite survives wrapping and quotes, and a damaged one is refused without being repeated", async () => {
  const { line } = await createInvite(replica());
  expect(parseInvite(`\uFEFF  "${line.slice(0, 30)}\r\n  ${line.slice(30)}"\n`)).toEqual(parseInvite(line));
  const mistyped = line.slice(0, 40) + (line[40] === "A" ? "B" : "A") + line.slice(41);
  for (const damaged of ["", "hello", line.slice(0, -3), mistyped]) {
    expect(() => parseInvite(damaged)).toThrow(failure("INVALID_INPUT"));
    expect(() => parseInvite(damaged)).not.toThrow(line.slice(10, 25));
  }
  expect(() => parseInvite(line.replace("masread1", "masread2"))).toThrow(failure("NEWER_FORMAT"));
});

test("joining leaves another store alone, and leaves an owner its token", async () => {
  const a = await owner(await relay());
  const invite = parseInvite((await createInvite(a, { readOnly: true })).line);
  const other = replica();
  expect(() => joinStore(other.folder, invite)).toThrow(failure("WRONG_KEY"));
  expect(remoteOf(other)).toBeUndefined();
  expect(await listInvites(closing(joinStore(a.folder, invite)))).toMatchObject([{ role: "read" }]);
});

test("an invite to plain HTTP on another host is taken only on request", async () => {
  const url = offLoopback((await relay()).url);
  const a = replica();
  await syncOnce(a, { url, create: ADMIN, insecure: true });
  const invite = parseInvite((await createInvite(a)).line);
  const path = folder();
  expect(() => joinStore(path, invite)).toThrow(/in the clear/);
  expect(readdirSync(path)).toEqual([]);
  expect(await syncOnce(closing(joinStore(path, invite, { insecure: true })))).toMatchObject({ url });
});
