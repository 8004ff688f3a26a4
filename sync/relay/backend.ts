/** What a relay's options come to: its storage, and its admin token. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { MasreadError } from "../../errors.ts";
import { replaceFile, storeExists } from "../../store/index.ts";
import { newToken } from "../remote.ts";
import { cleanToken } from "../wire.ts";
import { fileBlobs } from "./blobs.ts";
import type { S3Options } from "./s3.ts";
import type { Backend } from "./service.ts";
import { openSqlite } from "./sqlite.ts";

export interface StorageOptions {
  /** A folder for the database and the blocks. Beside `postgres` and `s3`, only for the token and partial uploads. */
  data?: string;
  /** A connection URL of a database for the relay alone. It goes together with `s3`. */
  postgres?: string;
  s3?: string | S3Options;
}

/** Makes the data folder, if the options name one. */
export function prepareFolder({ data, postgres, s3 }: StorageOptions): string | undefined {
  if (!postgres !== !s3 || (!data && !postgres)) {
    throw new MasreadError("INVALID_INPUT", "A relay needs --data DIR, or both --postgres URL and --s3 URL.");
  }
  if (!data) return undefined;
  const folder = resolve(data);
  if (storeExists(folder)) {
    throw new MasreadError("INVALID_INPUT", `${folder} is a replica. Give the relay a folder of its own.`);
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** The given token, else the one in the folder, which is made at the first start. */
export function adminTokenOf(given: string | undefined, folder: string | undefined): { token: string; file?: string } {
  if (given !== undefined) return { token: cleanToken(given) };
  if (!folder) throw new MasreadError("INVALID_INPUT", "Without --data, a relay needs MASREAD_TOKEN.");
  const file = join(folder, "admin-token");
  if (!existsSync(file)) replaceFile(file, `${newToken()}\n`);
  return { token: cleanToken(readFileSync(file, "utf8")), file };
}

export async function openBackend(
  { postgres, s3 }: StorageOptions,
  folder: string | undefined,
  onError: (error: Error) => void,
): Promise<Backend & { close: () => Promise<void> }> {
  const storage = postgres && s3 ? await openShared(postgres, s3, onError) : openLocal(folder!);
  const staging = folder ? join(folder, "uploads") : mkdtempSync(join(tmpdir(), "masread-relay-"));
  mkdirSync(staging, { recursive: true, mode: 0o700 });
  const close = async (): Promise<void> => {
    await storage.sql.close();
    if (!folder) rmSync(staging, { recursive: true, force: true });
  };
  return { ...storage, staging, close };
}

function openLocal(folder: string): Omit<Backend, "staging"> {
  mkdirSync(join(folder, "blocks"), { recursive: true, mode: 0o700 });
  return { sql: openSqlite(join(folder, "relay.db")), blobs: fileBlobs(join(folder, "blocks")) };
}

async function openShared(
  postgres: string,
  s3: string | S3Options,
  onError: (error: Error) => void,
): Promise<Omit<Backend, "staging">> {
  const [{ openS3 }, { openPostgres }] = await Promise.all([import("./s3.ts"), import("./postgres.ts")]);
  const blobs = await openS3(typeof s3 === "string" ? { url: s3 } : s3);
  return { blobs, sql: await openPostgres(postgres, onError) };
}
