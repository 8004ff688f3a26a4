import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startRelay, syncOnce } from "../../sync/index.ts";
import { relayContract } from "../sync/contract.ts";
import type { Storage } from "../sync/contract.ts";
import { link } from "../sync/link.ts";
import {
  addNote,
  ADMIN,
  folder,
  guest,
  kilobytes,
  owner,
  PATIENCE,
  portOf,
  relay,
  watching,
  verifyStore,
} from "../sync/world.ts";
import { relayProcess } from "./processes.ts";
import { kill, startPostgres, startS3 } from "./servers.ts";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
let s3: Awaited<ReturnType<typeof startS3>>;
let databases = 0;

beforeAll(async () => {
  postgres = await startPostgres();
  s3 = await startS3();
});
afterAll(() => Promise.all([postgres?.stop(), s3?.stop()]));

async function newStorage(): Promise<Storage> {
  const name = `relay_${++databases}`;
  const administer = (sql: string) => postgres.query("postgres", sql);
  await administer(`CREATE DATABASE ${name}`);
  const url = `${s3.bucket}/${name}`;
  return {
    options: { postgres: postgres.urlOf(name), s3: { url, credentials: s3.credentials } },
    async blob(store, hash) {
      const response = await s3.client.fetch(`${url}/${store.keys.id}/${hash}`);
      return response.status === 404 ? undefined : Buffer.from(await response.arrayBuffer());
    },
    async tamper(store, hash, body) {
      await s3.client.fetch(`${url}/${store.keys.id}/${hash}`, { method: body ? "PUT" : "DELETE", body });
    },
    holds: async (bytes) =>
      (await postgres.query(name, "SELECT 1 FROM fragments WHERE payload = $1", bytes)).length > 0,
    async backUp() {
      await administer(`CREATE DATABASE ${name}_backup TEMPLATE ${name}`);
      return async () => {
        await administer(`DROP DATABASE ${name}`);
        await administer(`ALTER DATABASE ${name}_backup RENAME TO ${name}`);
      };
    },
  };
}

describe("a relay on PostgreSQL and S3", () => {
  relayContract(newStorage);
});

test("two relay processes serve one store, and one is killed without loss", async () => {
  const { options } = await newStorage();
  const start = () => relayProcess({ ...options, data: folder() });
  const [one, two] = await Promise.all([start(), start()]);
  const a = await owner(await link(portOf(one), portOf(two)));
  const [b, live] = [await guest(a), await guest(a)];
  watching(live, { url: two.url });
  await syncOnce(b, { url: one.url });
  await addNote(b, "Through the first process.", kilobytes(500)).then(() => syncOnce(b));
  await expect.poll(() => live.blocks.usage().count, PATIENCE).toBe(1);

  // Both write through a balancer, which goes on sending every other connection to the dead process.
  await syncOnce(b, { url: (await link(portOf(one), portOf(two))).url });
  const onProgress = ({ task }: { task: string }) => void (task === "Sending blocks" && kill(one.child));
  await Promise.all(
    [a, b].map(async (store, n) => {
      for (let i = 0; i < 8; i++) {
        await addNote(store, `Writer ${n}, note ${i}.`, kilobytes(2000));
        expect(await syncOnce(store, i === 3 ? { onProgress } : {})).toMatchObject({ refused: [], unsent: 0 });
      }
    }),
  );
  expect(one.child.signalCode).toBe("SIGKILL");
  await expect.poll(() => live.blocks.usage().count, PATIENCE).toBe(17);
  expect(await syncOnce(a)).toMatchObject({ digest: live.fragments.digest(), sent: { bytes: 0 } });
  expect(await verifyStore(live)).toEqual([]);
});

test("a relay outlives the loss of its database connections, and is unhealthy meanwhile", async () => {
  const server = await relay((await newStorage()).options);
  const name = `relay_${databases}`;
  const a = await owner(server);
  await postgres.query("postgres", `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await postgres.query(
    "postgres",
    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1",
    name,
  );
  expect((await fetch(`${server.url}/health`)).status).toBe(500);
  await postgres.query("postgres", `ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await addNote(a, "Afterwards.");
  expect(await syncOnce(a)).toMatchObject({ sent: { fragments: 1 } });
});

test("wrong S3 keys or a missing database stop the start, with the cause and without the secret", async () => {
  const options = { ...(await newStorage()).options, port: 0, token: ADMIN };
  const credentials = { ...s3.credentials, secretAccessKey: "hunter2" };
  await expect(startRelay({ ...options, s3: { url: s3.bucket, credentials } })).rejects.toThrow(
    "SignatureDoesNotMatch",
  );
  const missing = postgres.urlOf("missing").replace("@", ":hunter2@");
  await expect(startRelay({ ...options, postgres: missing })).rejects.toThrow(/^(?!.*hunter2).*does not exist/);
});
