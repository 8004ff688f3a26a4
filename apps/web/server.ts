/** One server on loopback: MCP at /mcp, the JSON API under /api, and the page. */
import { createAdaptorServer } from "@hono/node-server";
import type { HttpBindings } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import type { Context } from "hono";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { codeOf, MasreadError, messageOf } from "../../errors.ts";
import { Endpoint, labelOf, SESSION_HEADER } from "../mcp/index.ts";
import type { Caller, Desk } from "../mcp/index.ts";
import { call, changes, streamedAnswer } from "./api.ts";
import { bearing, boundedBody, ownSite, pagePolicy } from "./guards.ts";
import { failure, JSON_LINES } from "./replies.ts";

const HOST = "127.0.0.1";
const PAGE = fileURLToPath(new URL("static", import.meta.url));

type Env = { Bindings: HttpBindings };

/** Agents are told apart by their names, else by their MCP sessions. The rest share a lane. */
function callerOf(desk: Desk, { req, env }: Context<Env>): Caller {
  // A client that takes `?scope=` or a misspelt name to have worked must hear otherwise.
  const unknown = Object.keys(req.query()).find((name) => name !== "writer");
  if (unknown) throw new MasreadError("INVALID_INPUT", `The address takes only "writer", not "${unknown}".`);
  const named = labelOf("writer", req.query("writer"));
  const over = new AbortController();
  if (env.outgoing.closed) over.abort();
  env.outgoing.once("close", () => over.abort());
  return { writer: named ?? desk.writer, lane: named ?? req.header(SESSION_HEADER) ?? "", signal: over.signal };
}

async function bodyOf({ req }: Context<Env>): Promise<unknown> {
  const bytes = await boundedBody(req.raw);
  try {
    return bytes.byteLength === 0 ? undefined : JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new MasreadError("INVALID_INPUT", `The body is not JSON in UTF-8: ${messageOf(cause)}`, { cause });
  }
}

function routesOf(desk: Desk, token: string): Hono<Env> {
  const endpoint = new Endpoint(desk);
  const app = new Hono<Env>();
  app.use(pagePolicy, ownSite, async (context, next) => {
    await next();
    context.header("Cache-Control", "no-store");
  });
  for (const path of ["/mcp", "/api/*"]) app.use(path, bearing(token));
  app.all("/mcp", async (context) => endpoint.fetch(context.req.raw, await bodyOf(context), callerOf(desk, context)));
  app.get("/api/changes", (context) => changes(desk, callerOf(desk, context)));
  app.post("/api/:name", async (context) => {
    const [name, body, caller] = [context.req.param("name"), await bodyOf(context), callerOf(desk, context)];
    if (name === "ask" && context.req.header("accept") === JSON_LINES) return streamedAnswer(desk, body, caller);
    return Response.json(await call(desk, name, body, caller));
  });
  app.all("/api/*", () => failure(new MasreadError("INVALID_INPUT", "Send a call as POST /api/NAME."), 405));
  if (existsSync(PAGE)) app.get("*", serveStatic({ root: PAGE }));
  else app.get("/", (context) => context.text("The page is not built. Run `npm run build`.", 503));
  app.notFound(() => failure(new MasreadError("NOT_FOUND", "There are /mcp, /api/NAME and the page at /.")));
  app.onError((error) => failure(error));
  return app;
}

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export async function listen(desk: Desk, port: number, token: string): Promise<Listening> {
  const server = createAdaptorServer({ fetch: routesOf(desk, token).fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen(port, HOST), "listening").catch((cause: unknown) => {
    if (codeOf(cause) !== "EADDRINUSE") throw cause;
    throw new MasreadError("FAILED", `Port ${port} is in use. Choose another with --port.`, { cause });
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
