/** A real PostgreSQL and a real S3 (SeaweedFS), on loopback, in a temporary folder. */
import { execFileSync, spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import type { AddressInfo } from "node:net";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { AwsClient } from "aws4fetch";
import { Client } from "pg";
import { vi } from "vitest";

const DEBIAN = "/usr/lib/postgresql";
const PATH = [
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : []),
  join(homedir(), ".cache/masread/seaweedfs/bin"),
  ...process.env["PATH"]!.split(delimiter),
];
const STARTING = { timeout: 100_000, interval: 200 };

function program(name: string): string {
  const found = PATH.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (!found) throw new Error(`${name} is not installed. Run .ci/services.`);
  return found;
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export async function kill(child: ChildProcess, signal: NodeJS.Signals = "SIGKILL") {
  if (child.kill(signal)) await once(child, "exit");
}

/** Waits until the server answers, and returns the way to stop it. */
async function running(child: ChildProcess, signal: NodeJS.Signals, folder: string, answers: () => Promise<unknown>) {
  const stop = async () => {
    await kill(child, signal);
    rmSync(folder, { recursive: true, force: true });
  };
  await vi.waitFor(answers, STARTING).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return stop;
}

export async function startPostgres() {
  const cwd = mkdtempSync(join(tmpdir(), "masread-postgres-"));
  // PostgreSQL refuses to run as root.
  const id = (flag: string) => Number(execFileSync("id", [flag, "postgres"]));
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (user) chownSync(cwd, user.uid, user.gid);
  const options = { cwd, ...user, env: { LC_ALL: "C" } };
  execFileSync(program("initdb"), ["-D", "data", "-U", "masread", "-A", "trust", "--no-sync"], options);
  const [port] = await freePorts(1);
  const flags = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  const child = spawn(program("postgres"), flags, { ...options, stdio: "ignore" });
  const urlOf = (database: string) => `postgres://masread@127.0.0.1:${port}/${database}`;
  const query = async (database: string, sql: string, ...values: unknown[]) => {
    const client = new Client(urlOf(database));
    await client.connect();
    return (await client.query(sql, values).finally(() => client.end())).rows;
  };
  return { urlOf, query, stop: await running(child, "SIGQUIT", cwd, () => query("postgres", "SELECT 1")) };
}

export async function startS3() {
  const cwd = mkdtempSync(join(tmpdir(), "masread-s3-"));
  const credentials = { accessKeyId: "masread", secretAccessKey: "the-secret-of-the-tests" };
  const keys = [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }];
  const identities = [{ name: "masread", credentials: keys, actions: ["Admin", "Read", "Write"] }];
  writeFileSync(join(cwd, "s3.json"), JSON.stringify({ identities }));
  const ports = await freePorts(8);
  const flags = [
    ...["s3", "master", "volume", "filer"].flatMap((part, i) => [
      `-${part}.port=${ports[i]}`,
      `-${part}.port.grpc=${ports[4 + i]}`,
    ]),
    ["-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"],
    ["-filer", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=256", "-volume.max=32"],
    [`-filer.localSocket=${cwd}/filer.sock`, `-s3.localSocket=${cwd}/s3.sock`],
  ].flat();
  const child = spawn(program("weed"), ["server", ...flags], { cwd, env: { HOME: cwd, TMPDIR: cwd }, stdio: "ignore" });
  const bucket = `http://127.0.0.1:${ports[0]}/blocks`;
  const client = new AwsClient({ ...credentials, service: "s3", region: "us-east-1", retries: 0 });
  const stop = await running(child, "SIGKILL", cwd, async () => {
    await client.fetch(bucket, { method: "PUT" });
    const response = await client.fetch(`${bucket}/ready`, { method: "PUT", body: "yes" });
    if (!response.ok) throw new Error(await response.text());
  });
  return { bucket, credentials, client, stop };
}
