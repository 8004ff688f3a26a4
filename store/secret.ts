import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MasreadError, REPAIR_ADVICE } from "../errors.ts";
import { replaceFile } from "./durable.ts";
import { FILES } from "./folder.ts";
import { SECRET_BYTES } from "./keys.ts";

export const KEY_ADVICE =
  "Restore it from a backup, set MASREAD_KEY, or run `masread join` here with an invite from any replica of this store.";

export function secretIn(text: string): Uint8Array | undefined {
  const digits = text.trim();
  return new RegExp(`^[0-9a-f]{${2 * SECRET_BYTES}}$`, "i").test(digits) ? Buffer.from(digits, "hex") : undefined;
}

function parseSecret(text: string, origin: string, advice: string): Uint8Array {
  const secret = secretIn(text);
  if (secret) return secret;
  throw new MasreadError("WRONG_KEY", `${origin} must hold 64 hexadecimal digits${advice}`);
}

/** `MASREAD_KEY` is meant for the user's own store, so for another folder the key file comes first. */
export type Precedence = "variable first" | "file first";

export function findSecret(folder: string, precedence: Precedence = "variable first"): Uint8Array | undefined {
  const variable = process.env["MASREAD_KEY"];
  const path = join(folder, FILES.key);
  if (existsSync(path) && (!variable || precedence === "file first")) {
    return parseSecret(readFileSync(path, "utf8"), path, `. ${REPAIR_ADVICE}`);
  }
  return variable ? parseSecret(variable, "MASREAD_KEY", ", as `openssl rand -hex 32` prints.") : undefined;
}

export function saveSecret(folder: string, secret: Uint8Array): void {
  replaceFile(join(folder, FILES.key), `${Buffer.from(secret).toString("hex")}\n`);
}
