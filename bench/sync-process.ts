/** The other processes of the sync benchmarks. Each does the job in its argument, and reports over IPC. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, createWriteStream, statSync } from "node:fs";
import { createServer, get } from "node:http";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import pLimit from "p-limit";
import { openStore } from "../store/index.ts";
import { startRelay, syncOnce } from "../sync/index.ts";

export type Job =
  | { job: "relay"; data: string; token: string }
  | { job: "files"; folder: string }
  | { job: "sync"; path: string }
  | { job: "download"; url: string; names: string[]; into: string; durable: boolean };

/** The plain server and client get the buffers and the parallel transfers that sync has. */
const highWaterMark = 2 ** 20;
const AT_ONCE = 4;

async function serveFiles(folder: string): Promise<string> {
  const server = createServer((request, response) => {
    const path = join(folder, request.url!);
    createReadStream(path, { highWaterMark }).pipe(response.setHeader("content-length", statSync(path).size));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function download({ url, names, into, durable }: Job & { job: "download" }): Promise<void> {
  await pLimit(AT_ONCE).map(names, async (name) => {
    const [response] = (await once(get(`${url}/${name}`), "response")) as [IncomingMessage];
    const hash = createHash("sha256");
    const written = pipeline(response, createWriteStream(join(into, name), { highWaterMark, flush: durable }));
    if (durable) response.on("data", (chunk: Buffer) => hash.update(chunk));
    await written;
    if (durable && hash.digest("hex") !== name) throw new Error(`${name} came damaged.`);
  });
}

async function work(job: Job): Promise<string | undefined> {
  if (job.job === "relay") return (await startRelay({ ...job, port: 0 })).url;
  if (job.job === "files") return serveFiles(job.folder);
  if (job.job === "download") await download(job);
  else await syncOnce(openStore(job.path));
  return undefined;
}

// Sampled, because the kernel's own peak starts from that of the parent.
let peakBytes = 0;
setInterval(() => (peakBytes = Math.max(peakBytes, process.memoryUsage.rss())), 10);

const started = performance.now();
const url = await work(JSON.parse(process.argv[2]!) as Job);
const ms = performance.now() - started;
const report = (): boolean => process.send!({ url, ms, peakBytes: Math.max(peakBytes, process.memoryUsage.rss()) });
process.on("message", report).on("disconnect", () => process.exit());
report();
