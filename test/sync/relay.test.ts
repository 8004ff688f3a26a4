import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { Database, pack } from "../../store/index.ts";
import { createInvite, remoteOf, startRelay, syncOnce } from "../../sync/index.ts";
import { loadRemote, saveRemote } from "../../sync/remote.ts";
import { link } from "./link.ts";
import { addNote, addNotes, ADMIN, bytesUnder, folder, guest, kilobytes, owner, PATIENCE, portOf } from "./world.ts";
import { offLoopback, relay, replica, watching } from "./world.ts";

const run = promisify(execFile);
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const DIST = new URL("../../dist/", import.meta.url).href;

test("a relay listens on loopback, and makes one admin token that only its user can read", async () => {
  const data = folder();
  const first = await relay({ data, token: undefined, host: "" });
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(statSync(first.tokenFile!).mode & 0o777).toBe(0o600);
  const token = readFileSync(first.tokenFile!, "utf8");
  await first.close();
  const { url } = await relay({ data, token: undefined });
  const store = replica();
  await expect(syncOnce(store, { url, create: ADMIN })).rejects.toMatchObject({ code: "WRONG_KEY" });
  expect(remoteOf(store)).toBeUndefined();
  await expect(syncOnce(store, { url: `${url}/`, create: token })).resolves.toMatchObject({ url });
});

test("a relay that is set up wrongly says how, and does not start", async () => {
  const data = folder();
  const newer = folder();
  const db = new Database(join(newer, "relay.db"), 0);
  db.exec("PRAGMA user_version = 2");
  db.close();
  const port = portOf(await relay());
  const cases = [
    [{}, /needs --data/],
    [{ data, postgres: `postgres://127.0.0.1:${port}/x` }, /both --postgres URL and --s3/],
    [{ data, token: " " }, /not empty/],
    [{ data, token: "short", host: "::ffff:127.0.0.1" }, /16 characters/],
    [{ data, limits: { quotaBytes: Number.NaN } }, /quotaBytes/],
    [{ data, tls: { cert: "no", key: "no" } }, /in PEM/],
    [{ data, port }, /in use/],
    [{ data: replica().folder }, /is a replica/],
    [{ data: newer }, /later masread/],
  ] as const;
  for (const [options, message] of cases) await expect(startRelay({ port: 0, ...options })).rejects.toThrow(message);
});

test("health is open, metrics need the admin token, and nothing else answers a stranger", async () => {
  const { url } = await relay();
  const a = await owner({ url });
  await addNote(a, "A note.", kilobytes(1)).then(() => syncOnce(a));
  const status = async (path: string, init?: RequestInit) => (await fetch(url + path, init)).status;
  const store = `/v1/stores/${a.keys.id}`;
  expect(await status("/health")).toBe(200);
  expect(await status("/metrics", { headers: bearer(loadRemote(a)!.token) })).toBe(401);
  expect(await status(`${store}/log`, { method: "POST", body: pack(0) })).toBe(401);
  expect(await status(`${store}/blocks/${a.blocks.all()[0]!.hash}`, { headers: bearer(ADMIN) })).toBe(401);
  const metrics = await (await fetch(`${url}/metrics`, { headers: bearer(ADMIN) })).text();
  expect(metrics).toContain("masread_fragments_total 2");
  expect(metrics).toContain('masread_block_bytes_total{direction="in"} 1028');
  expect(metrics).toContain('masread_request_seconds_count{call="log",status="401"} 1');

  // The last claims to be an array of four billion items.
  for (const body of [Buffer.alloc(0), kilobytes(1), pack([{ id: 1 }]), Buffer.from("ddffffffff", "hex")]) {
    expect(await status(`${store}/put`, { method: "POST", headers: bearer(loadRemote(a)!.token), body })).toBe(400);
  }
});

test("the relay's disk, log and traffic hold no word, tag or block of the notes, and its disk no token", async () => {
  const data = folder();
  const lines: string[] = [];
  const wire = await link(portOf(await relay({ data, log: (line) => lines.push(line) })));
  const a = await owner(wire);
  const b = await guest(a, { name: "Quillfeather" });
  watching(b);
  const note = { text: "Zanzibar turbine overheated", subject: "Mombasa", scope: "logistics", writer: "Wanjiru" };
  const [id] = await addNotes(a, [note]);
  const block = Buffer.from(Int32Array.from({ length: 4000 }, (_, i) => 40_000 + i).buffer);
  await addNote(a, note.text, block);
  await syncOnce(a);
  await expect.poll(() => b.blocks.usage().count, PATIENCE).toBe(1);

  const words = [...Object.values(note), "Quillfeather", "model-a"].flatMap((text) => text.split(" "));
  const tags = a.notes.live(id!)!.card.sidecar.tags.flatMap((tag) => {
    const integer = Buffer.alloc(8);
    integer.writeBigUInt64BE(BigInt(tag));
    return [String(tag), pack(tag), integer.subarray(2)];
  });
  const key = Buffer.from(a.keys.secret);
  const clues = [...words, ...tags, id!, block.subarray(400, 416), key, key.toString("hex")];
  const disk = Buffer.concat([bytesUnder(data), Buffer.from(lines.join())]);
  const traffic = Buffer.concat([...wire.traffic.up, ...wire.traffic.down]);
  // What does travel is found in both, so the search works.
  const sealed = Buffer.from([...a.fragments.all()][0]!.payload!.subarray(0, 24));
  for (const bytes of [disk, traffic])
    expect([...clues, sealed].filter((clue) => bytes.includes(clue))).toEqual([sealed]);
  const tokens = [ADMIN, loadRemote(a)!.token, loadRemote(b)!.token];
  expect(tokens.filter((token) => disk.includes(token) || bytesUnder(b.folder).includes(token))).toEqual([]);
});

test("a wrong token, and a message over the limit, end a watch with one error and no retry", async () => {
  const a = await owner(await relay({ limits: { messageBytes: 100_000 } }));
  const b = await guest(a);
  const retries: unknown[] = [];
  const onRetry = (error: unknown) => retries.push(error);
  saveRemote(b, { ...loadRemote(b)!, token: "wrong" });
  expect(await watching(b, { onRetry }).ended).toMatchObject({ code: "WRONG_KEY" });
  a.write([{ meta: { kind: "other" } as never, payload: { bytes: kilobytes(8000) } }]);
  const refusal = { code: "LIMIT_EXCEEDED", message: expect.stringContaining("messages of up to 100 kB") };
  expect(await watching(a, { onRetry }).ended).toMatchObject(refusal);
  expect([retries, remoteOf(a)?.unsent]).toEqual([[], 1]);
});

test("a block over the limit is refused before it is sent, and all else syncs", async () => {
  const a = await owner(await relay({ limits: { blockBytes: 50_000, tokens: 2 } }));
  await addNote(a, "Large.", kilobytes(900));
  await addNote(a, "Small.", kilobytes(10));
  const { sent, refused } = await syncOnce(a);
  expect(refused).toMatchObject([{ what: "block", reason: expect.stringContaining("up to 50 kB") }]);
  expect([sent.fragments, sent.blocks, sent.bytes < 50_000]).toEqual([4, 1, true]);
  await createInvite(a);
  await expect(createInvite(a)).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
});

test("a token past its rate is told so, and a sync waits its turn", async () => {
  const server = await relay({ limits: { requestsPerSecond: 3 } });
  const a = await owner(server);
  const init = { method: "POST", headers: bearer(loadRemote(a)!.token), body: pack(0) };
  const flood = Array.from({ length: 30 }, () => fetch(`${server.url}/v1/stores/${a.keys.id}/log`, init));
  const refused = (await Promise.all(flood)).find(({ status }) => status === 429);
  expect(await refused?.text()).toContain("3 requests a second");
  await addNote(a, "A note.");
  expect(await syncOnce(a)).toMatchObject({ sent: { fragments: 1 } });
});

test("a URL that would expose the token, or that leads to no relay, is refused and not remembered", async () => {
  const server = await relay();
  const a = await owner(server);
  const site = createServer((_, response) => response.end("<html>")).listen(0, "127.0.0.1");
  onTestFinished(() => site.close().closeAllConnections());
  await once(site, "listening");
  const cases = [
    [offLoopback(server.url), /in the clear/],
    [server.url.replace("//", "//me:hunter2@"), /^(?!.*hunter2).*without a password/],
    [`127.0.0.1:${portOf(server)}`, /Give the relay's URL/],
    [`${server.url}/elsewhere`, /no such call/],
    [`http://127.0.0.1:${(site.address() as AddressInfo).port}`, /does not answer like a masread relay/],
  ] as const;
  for (const [url, message] of cases) await expect(syncOnce(a, { url })).rejects.toThrow(message);
  expect(remoteOf(a)?.url).toBe(server.url);
});

test("over TLS, a replica syncs and stays live if it trusts the certificate, and sends nothing if not", async () => {
  const [cert, key] = [join(folder(), "cert.pem"), join(folder(), "key.pem")];
  const subject = ["-subj", "/CN=relay", "-addext", "subjectAltName=IP:127.0.0.1"];
  const curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"];
  await run("openssl", ["req", "-x509", ...curve, "-nodes", "-keyout", key, "-out", cert, ...subject]);
  const { url } = await relay({ tls: { cert: readFileSync(cert), key: readFileSync(key) } });
  const store = replica();
  await expect(syncOnce(store, { url, create: ADMIN })).rejects.toThrow(/self-signed certificate/);
  const script = `
    import { openStore } from "${DIST}store/index.js";
    import { watch } from "${DIST}sync/index.js";
    const [path, url, create] = process.argv.slice(1);
    const stop = new AbortController();
    const watching = watch(openStore(path), { url, create, signal: stop.signal });
    const metrics = async () => (await fetch(url + "/metrics", { headers: { authorization: "Bearer " + create } })).text();
    while (!(await metrics()).includes("masread_live_clients 1"));
    stop.abort();
    await watching;`;
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: cert };
  await run(process.execPath, ["--input-type=module", "-e", script, store.folder, url, ADMIN], {
    env,
    timeout: 60_000,
  });
  expect(remoteOf(store)?.url).toMatch(/^https:/);
});

test("importing sync loads neither Yjs nor a server's libraries", async () => {
  const hook = `export const resolve = (name, context, next) => {
    if (/^(yjs|y-|lib0|ws$|pg$|aws4fetch|prom-client|rate-limiter)/.test(name)) throw new Error("loaded " + name);
    return next(name, context);
  };`;
  const load = (file: string) => {
    const script = `(await import("node:module")).register(process.argv[1]); await import("${DIST}sync/${file}");`;
    return run(process.execPath, [
      "--input-type=module",
      "-e",
      script,
      `data:text/javascript,${encodeURIComponent(hook)}`,
    ]);
  };
  await load("index.js");
  await expect(load("announcements.js")).rejects.toThrow("loaded");
});
