import fc from "fast-check";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { MESSAGE_LIMITS } from "../../limits.ts";
import { pack } from "../../store/index.ts";
import { createInvite, exportBundle, importBundle, parseInvite, syncOnce } from "../../sync/index.ts";
import { unpackMessage } from "../../sync/message.ts";
import { loadRemote, saveRemote } from "../../sync/remote.ts";
import {
  addNote,
  folder,
  guest,
  kilobytes,
  owner,
  relay,
  replica,
  SCRATCH,
  sibling,
  texts,
  verifyStore,
} from "../sync/world.ts";
import { mutants, outcomesOf } from "./mutate.ts";

const read = (bytes: Buffer) => unpackMessage(bytes, z.unknown(), "message");

test("the first pass lets all plain MessagePack through, and none of msgpackr's extensions", () => {
  const leaf = fc.oneof(
    fc.maxSafeInteger(),
    fc.integer(),
    fc.double({ noNaN: true, min: 0.5 }),
    fc.boolean(),
    fc.constant(null),
  );
  const sized = fc
    .constantFrom(0, 15, 16, 31, 32, 255, 256, 65_536)
    .chain((size) =>
      fc.constantFrom(
        "a".repeat(size),
        Buffer.alloc(size),
        Array(Math.min(size, 256)).fill(1),
        Object.fromEntries(Array.from({ length: Math.min(size, 32) }, (_, i) => [`k${i}`, i])),
      ),
    );
  fc.assert(
    fc.property(fc.array(fc.record({ leaf, sized }), { maxLength: 3 }), (value) => {
      expect(pack(read(pack(value))).equals(pack(value))).toBe(true);
    }),
    { seed: 1, numRuns: 200 },
  );
  // A record's definition, a reference, and a date.
  for (const hex of ["d4724091a16101", "d6700000000100", "d6ff00000001"]) {
    expect(() => read(Buffer.from(hex, "hex"))).toThrow(/malformed/);
  }
});

test("a message may have exactly as many values and levels as the limits say", () => {
  const nested = (depth: number) => Buffer.concat([Buffer.alloc(depth, 0x91), Buffer.of(0)]);
  const flat = (values: number) => pack(Array(values - 1).fill(0));
  for (const [make, limit] of [
    [nested, MESSAGE_LIMITS.depth],
    [flat, MESSAGE_LIMITS.values],
  ] as const) {
    expect(read(make(limit))).toBeInstanceOf(Array);
    expect(() => read(make(limit + 1))).toThrow(/holds too much/);
  }
});

test("a relay answers every garbled request without failing, and keeps its store whole", async () => {
  const failures: string[] = [];
  const { url } = await relay({
    data: folder(SCRATCH),
    limits: { requestsPerSecond: 1e6 },
    log: (line) => failures.push(line),
  });
  const store = await owner({ url });
  await addNote(store, "Pump 7 is offline.", kilobytes(1));
  await syncOnce(store);
  const { id, header, payload } = [...store.fragments.all()][0]!;
  const { hash } = store.blocks.all()[0]!;
  const invite = { tokenHash: hash, role: "read", sealedName: Buffer.alloc(3) };
  const requests = {
    log: 2 ** 40,
    get: [id],
    lacking: [id],
    put: [{ id, header, payload }],
    blocks: [hash],
    offset: hash,
    audit: hash,
    invite,
    revoke: "abc",
  };
  const headers = { authorization: `Bearer ${loadRemote(store)!.token}` };
  const statuses = new Set<number>();
  for (const [name, request] of Object.entries(requests)) {
    for (const body of mutants(pack(request), 30)) {
      const response = await fetch(`${url}/v1/stores/${store.keys.id}/${name}`, { method: "POST", headers, body });
      await response.arrayBuffer();
      statuses.add(response.status);
    }
  }
  expect(statuses).toEqual(new Set([200, 400, 404]));
  const witness = await guest(store);
  expect(await syncOnce(witness)).toMatchObject({ digest: store.fragments.digest(), received: { blocks: 1 } });
  expect(failures.filter((line) => !line.startsWith("Registered"))).toEqual([]);
});

test("a replica ends its sync with a relay that garbles every answer, and takes nothing false", async () => {
  const source = replica();
  await addNote(source, "Pump 7 is offline.");
  const { id, header, payload } = [...source.fragments.all()][0]!;
  const honest: Record<string, Buffer> = {
    log: pack({ ids: [id], last: 1, digest: source.fragments.digest() }),
    get: pack({ parcels: [{ id, header, payload }], served: 1 }),
    lacking: pack([]),
  };
  let answers = honest;
  const server = createServer((request, response) => {
    request.resume();
    response.setHeader("content-type", "application/vnd.msgpack").end(answers[request.url!.split("/").at(-1)!]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const store = sibling(source);
  saveRemote(store, { url, token: "t", role: "write", insecure: false });
  for (const call of ["get", "log"]) {
    const syncing = (bytes: Buffer) => {
      answers = { ...honest, [call]: bytes };
      return syncOnce(store, { blocks: false });
    };
    expect(await outcomesOf(mutants(honest[call]!, 40), syncing)).toContain("DAMAGED");
  }
  answers = honest;
  await syncOnce(store, { blocks: false });
  expect([texts(store), await verifyStore(store)]).toEqual([["Pump 7 is offline."], []]);
});

test("an invite whose check is right is read or refused", async () => {
  const { line } = await createInvite(await owner(await relay()));
  const parsing = (body: Buffer) => {
    const check = createHash("sha256").update(body).digest().subarray(0, 4);
    expect(parseInvite(`masread1:${Buffer.concat([body, check]).toString("base64url")}`).secret).toHaveLength(32);
  };
  const body = Buffer.from(line.split(":")[1]!, "base64url").subarray(0, -4);
  expect(await outcomesOf(mutants(body, 2000), parsing)).toEqual(["INVALID_INPUT", "taken"]);
  const typed = await outcomesOf(mutants(Buffer.from(line), 500), (bytes) => parseInvite(bytes.toString()));
  expect(typed).toContain("INVALID_INPUT");
});

test("a bundle is imported or refused, whether its frames or its sealed records are garbled", async () => {
  const source = replica();
  await addNote(source, "Pump 7 is offline.", Buffer.alloc(50));
  const path = join(folder(SCRATCH), "bundle");
  await exportBundle(source, path);
  const whole = readFileSync(path);
  const store = sibling(source);
  const importing = (bytes: Buffer) => {
    writeFileSync(path, bytes);
    return importBundle(store, path);
  };
  const seen = await outcomesOf([...mutants(whole, 100), ...mutants(whole, 100, 56)], importing);
  for (let index = 0, at = 48; index < 2; index++) {
    const end = at + 4 + whole.readUInt32BE(at);
    const purpose = `bundle ${whole.toString("hex", 0, 48)} record ${index}`;
    const resealed = mutants(source.keys.unseal(whole.subarray(at + 4, end), purpose), 100).map((record) => {
      const frame = Buffer.concat([Buffer.alloc(4), source.keys.seal(record, purpose)]);
      frame.writeUInt32BE(frame.length - 4);
      return Buffer.concat([whole.subarray(0, at), frame, whole.subarray(end)]);
    });
    seen.push(...(await outcomesOf(resealed, importing)));
    at = end;
  }
  expect(
    seen.filter((outcome) => !["DAMAGED", "INVALID_INPUT", "NEWER_FORMAT", "WRONG_KEY", "taken"].includes(outcome)),
  ).toEqual([]);
  expect([texts(store), await verifyStore(store)]).toEqual([["Pump 7 is offline."], []]);
});
