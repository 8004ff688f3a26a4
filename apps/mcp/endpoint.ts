/** MCP over Streamable HTTP. It keeps nothing between requests, so clients outlive a restart of the server. */
import { createMcpHandler, isInitializeRequest, isJSONRPCRequest, isSpecType } from "@modelcontextprotocol/server";
import { addAbortListener } from "node:events";
import { randomUUID } from "node:crypto";
import type { Caller, Desk } from "./desk.ts";
import { serverFor } from "./server.ts";

export const SESSION_HEADER = "mcp-session-id";

/**
 * Clients of the 2026 protocol cancel a call by hanging up. Earlier ones send its id in another request, which the SDK's
 * stateless handler would give to a new server. So they get a session id, which serves only to tell whose ids are whose.
 */
export class Endpoint {
  readonly #desk: Desk;
  readonly #running = new Map<string, AbortController>();

  constructor(desk: Desk) {
    this.#desk = desk;
  }

  /** `caller.signal` must abort when the exchange is over, in whatever way. */
  async fetch(request: Request, body: unknown, { signal, ...agent }: Caller): Promise<Response> {
    const session = request.headers.get(SESSION_HEADER);
    const keyOf = (id: unknown): string => JSON.stringify([session, id]);
    if (session && isSpecType.CancelledNotification(body)) this.#running.get(keyOf(body.params.requestId))?.abort();

    const exchange = new AbortController();
    const { url, method, headers } = request;
    const own = new Request(url, { method, headers, signal: exchange.signal });
    const key = session && isJSONRPCRequest(body) ? keyOf(body.id) : undefined;
    if (key) this.#running.set(key, exchange);
    const handler = createMcpHandler(() => serverFor(this.#desk, agent));
    addAbortListener(signal, () => {
      if (key) this.#running.delete(key);
      // A request follows its signal only for as long as something holds the request, as this does.
      if (!own.signal.aborted) exchange.abort();
    });

    const response = await handler.fetch(own, { parsedBody: body });
    if (isInitializeRequest(body)) response.headers.set(SESSION_HEADER, randomUUID());
    return response;
  }
}
