import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MasreadError } from "../errors.ts";
import { syncFolder } from "./durable.ts";
import { SECRET_BYTES } from "./keys.ts";

const KEY_FILE = "key";

function parseSecret(text: string, origin: string): Uint8Array {
  if (!new RegExp(`^[0-9a-f]{${2 * SECRET_BYTES}}$`, "i").test(text.trim())) {
    throw new MasreadError(
      "WRONG_KEY",
      `${origin} must hold 64 hexadecimal digits, as \`openssl rand -hex 32\` prints.`,
    );
  }
  return Buffer.from(text.trim(), "hex");
}

/** `MASREAD_KEY` is meant for the user's own store, so for another folder the key file comes first. */
export type Precedence = "variable first" | "file first";

export function findSecret(folder: string, precedence: Precedence = "variable first"): Uint8Array | undefined {
  const variable = process.env["MASREAD_KEY"];
  const path = join(folder, KEY_FILE);
  if (existsSync(path) && (!variable || precedence === "file first"))
    return parseSecret(readFileSync(path, "utf8"), path);
  return variable ? parseSecret(variable, "MASREAD_KEY") : undefined;
}

/** The caller holds the database's write lock, so one temporary name is enough. */
export function saveSecret(folder: string, secret: Uint8Array): void {
  const path = join(folder, KEY_FILE);
  writeFileSync(`${path}.new`, `${Buffer.from(secret).toString("hex")}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
  syncFolder(folder);
}
