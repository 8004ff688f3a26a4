/** Tells whether a key is a store's without opening its database, and puts the right one back. */
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { codeOf, unlessDamaged } from "../../errors.ts";
import { bytesOnDisk, FILES, sizeOnDisk } from "../folder.ts";
import { checkHeader } from "../header.ts";
import { Keys, SECRET_BYTES } from "../keys.ts";
import { findSecret, saveSecret, secretIn } from "../secret.ts";
import { readSpare } from "../spare.ts";
import { carve } from "./carve.ts";

/** Enough that some are whole. */
const SAMPLE_HEADERS = 4;

/** A test of keys against what the folder holds. Nothing, if it holds nothing that was sealed or signed. */
function testOf(folder: string): ((keys: Keys) => boolean) | undefined {
  const headers: Uint8Array[] = [];
  for (const { header } of carve(folder)) if (headers.push(header) === SAMPLE_HEADERS) break;
  if (headers.length === 0 && sizeOnDisk(join(folder, FILES.spare)) === 0) return undefined;
  return (keys) =>
    readSpare(folder, keys) !== undefined ||
    headers.some((header) => unlessDamaged(() => checkHeader(header, keys.publicKey)));
}

function secretOf(folder: string): Uint8Array | undefined {
  try {
    return findSecret(folder);
  } catch (error) {
    if (codeOf(error) !== "WRONG_KEY") throw error;
    return undefined;
  }
}

/** The keys that the folder is opened with, unless they are missing, or what it holds speaks against them. */
export function fittingKeys(folder: string): Keys | undefined {
  const secret = secretOf(folder);
  const keys = secret && new Keys(secret);
  return keys && (testOf(folder)?.(keys) ?? true) ? keys : undefined;
}

/** The secrets that are one wrong or lost character away from the text. */
function* neighbours(text: string): Generator<Uint8Array> {
  const digits = text.slice(0, 2 * SECRET_BYTES);
  for (let at = 0; at < 2 * SECRET_BYTES; at++) {
    for (const digit of "0123456789abcdef") {
      const secret = secretIn(digits.slice(0, at) + digit + digits.slice(at + 1));
      if (secret) yield secret;
    }
  }
}

/** Writes the key file anew if `offered`, or a near miss of the file, is the store's key. Returns whether it did. */
export function mendKey(folder: string, offered?: Uint8Array): boolean {
  const fits = testOf(folder);
  const path = join(folder, FILES.key);
  const candidates = offered ? [offered] : [...neighbours(bytesOnDisk(path).toString("latin1"))];
  const secret = fits && candidates.find((candidate) => fits(new Keys(candidate)));
  if (!secret) return false;
  // It may be the only copy of another store's key.
  if (offered && existsSync(path)) copyFileSync(path, `${path}.${Date.now()}`);
  saveSecret(folder, secret);
  return true;
}
