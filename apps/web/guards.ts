/** What a request must pass. Loopback alone would still let in other users of the machine, and any page in a browser. */
import { localhostAllowedHostnames, validateHostHeader } from "@modelcontextprotocol/server";
import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { createHash, timingSafeEqual } from "node:crypto";
import { MasreadError } from "../../errors.ts";
import { SERVER_LIMITS } from "../../limits.ts";
import { failure } from "./replies.ts";

/** A foreign name that resolves to this machine shows in Host. A foreign page, even on another local port, shows in Origin. */
export const ownSite: MiddlewareHandler = async (context, next) => {
  const [host, origin] = [context.req.header("host"), context.req.header("origin")];
  if (validateHostHeader(host, localhostAllowedHostnames()).ok && (origin === undefined || origin === `http://${host}`))
    return next();
  return failure(new MasreadError("WRONG_KEY", "This server answers only to localhost, and to its own page."), 403);
};

export function bearing(token: string): MiddlewareHandler {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return async (context, next) => {
    const [, given = ""] = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "") ?? [];
    if (timingSafeEqual(digest(given), digest(token))) return next();
    const refusal = failure(new MasreadError("WRONG_KEY", "Send the server's token as `Authorization: Bearer TOKEN`."));
    refusal.headers.set("WWW-Authenticate", "Bearer");
    return refusal;
  };
}

export async function boundedBody(request: Request): Promise<Buffer> {
  const refuseAbove = (bytes: number): void => {
    if (bytes > SERVER_LIMITS.bodyBytes)
      throw new MasreadError("LIMIT_EXCEEDED", `A body may have up to ${SERVER_LIMITS.bodyBytes} bytes.`);
  };
  refuseAbove(Number(request.headers.get("content-length")));
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream would close the connection before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    refuseAbove((size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Were a note ever taken for markup, it could still run no script and reach no other host. The charts bring inline styles. */
export const pagePolicy = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    styleSrc: ["'self'", "'unsafe-inline'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
  },
});
