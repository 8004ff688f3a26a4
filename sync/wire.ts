/** What both ends of the HTTP transport agree on. */
import { createHash } from "node:crypto";
import { MasreadError } from "../errors.ts";
import type { ErrorCode } from "../errors.ts";
import type { ByteStream } from "./protocol.ts";

export const PROTOCOL = 1;
export const STORES_PATH = `/v${PROTOCOL}/stores`;
export const MESSAGE_TYPE = "application/vnd.msgpack";
/** Marks a refusal as the relay's own, with a plain-text reason, and not that of a proxy or another server. */
export const REFUSAL_HEADER = "masread-refusal";
/** Where in a block an upload or a download starts. */
export const OFFSET_HEADER = "masread-offset";
export const TOO_MANY_REQUESTS = 429;

/** Any other error is a 500, and arrives as `FAILED`. */
export const STATUS_OF: Partial<Record<ErrorCode, number>> = {
  INVALID_INPUT: 400,
  WRONG_KEY: 401,
  NOT_FOUND: 404,
  LIMIT_EXCEEDED: 413,
  DAMAGED: 422,
  NEWER_FORMAT: 426,
  DISK_FULL: 507,
};

/** The Y.Array in which a relay announces arrivals. */
export const ANNOUNCEMENTS = "announcements";

export function tokenHashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/** An admin token as a user supplied it, perhaps from a file that ends in a newline. */
export function cleanToken(given: string): string {
  const token = given.trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw new MasreadError("INVALID_INPUT", "The admin token must be printable ASCII without spaces, and not empty.");
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1])$/.test(host);
}

/** Returns nothing as soon as the body is past `limit`. */
export async function readBody(body: ByteStream, limit: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
