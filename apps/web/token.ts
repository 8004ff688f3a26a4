import { createHash, randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MasreadError } from "../../errors.ts";
import type { Desk } from "../mcp/index.ts";

const VARIABLE = "MASREAD_SERVER_TOKEN";

export function newToken(): string {
  return randomBytes(24).toString("base64url");
}

function checkedToken(text: string, origin: string): string {
  if (/^[\x21-\x7e]{16,}$/.test(text.trim())) return text.trim();
  throw new MasreadError("INVALID_INPUT", `${origin} must hold 16 or more ASCII characters, without spaces.`);
}

export function givenToken(): string | undefined {
  const given = process.env[VARIABLE];
  return given ? checkedToken(given, VARIABLE) : undefined;
}

/**
 * A token that outlasts the server, so that clients are set up once. Each scope has its own, and so has reading alone:
 * the token of a narrow server must not open a wider one on the same store.
 */
export function keptToken({ memory, scope, readOnly }: Desk): { token: string; file: string } {
  const pinned = scope === undefined ? [] : [createHash("sha256").update(scope).digest("hex").slice(0, 16)];
  const file = join(memory.path, ["server-token", ...pinned, ...(readOnly ? ["read-only"] : [])].join("-"));
  if (!existsSync(file)) {
    // Of two servers that start together, one link wins, and neither sees half a file.
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, `${newToken()}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return { token: checkedToken(readFileSync(file, "utf8"), file), file };
}
