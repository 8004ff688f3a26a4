import { McpServer } from "@modelcontextprotocol/server";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Console } from "node:console";
import { addAbortListener } from "node:events";
import { z } from "zod";
import { toMasreadError } from "../../errors.ts";
import type { Trace } from "../../memory/index.ts";
import { VERSION } from "../../version.ts";
import type { Caller, Desk } from "./desk.ts";
import { count, readState, state, status } from "./figures.ts";
import { ask, forget, list, recall, remember, show } from "./notes.ts";
import { isOffered } from "./tool.ts";
import type { Tool } from "./tool.ts";

export const TOOLS = { remember, recall, ask, list, show, forget, count, state, status };

/** The tools by name, whether this desk offers them or not. */
export function toolsOf(desk: Desk): Map<string, Tool> {
  return new Map(Object.entries<Tool>(desk.readOnly ? { ...TOOLS, state: readState } : TOOLS));
}

function instructionsOf({ readOnly, scope }: Desk): string {
  return [
    "A lasting memory, shared with other agents. Use recall before a task that earlier sessions may know about.",
    readOnly ? "It is read-only here." : "Use remember when you learn something that will matter later.",
    scope === undefined ? "" : `All calls are within the scope ${JSON.stringify(scope)}.`,
  ]
    .join(" ")
    .trim();
}

/** What a model reads: the result without its trace and its empty fields, which would only fill the context. */
function textOf({ trace, ...result }: { trace?: Trace }): string {
  const idle = (key: string, value: unknown): boolean =>
    (value === null && key !== "answer") || (key === "conflicts" && Array.isArray(value) && value.length === 0);
  return JSON.stringify({ reason: trace?.reason, ...result }, (key, value: unknown) =>
    idle(key, value) ? undefined : value,
  );
}

async function replyOf(result: Promise<object>): Promise<CallToolResult> {
  try {
    const structuredContent = { ...(await result) };
    return { content: [{ type: "text", text: textOf(structuredContent) }], structuredContent };
  } catch (cause) {
    const { code, message } = toMasreadError(cause);
    return {
      isError: true,
      content: [{ type: "text", text: message }],
      structuredContent: { error: { code, message } },
    };
  }
}

/** The SDK asks for one server for each connection on stdio, and for each request over HTTP. */
export function serverFor(desk: Desk, agent: Omit<Caller, "signal">): McpServer {
  const server = new McpServer({ name: "masread", version: VERSION }, { instructions: instructionsOf(desk) });
  for (const [name, tool] of toolsOf(desk)) {
    if (!isOffered(desk, tool)) continue;
    const { title, description, input, apiOnly, hints } = tool;
    const shared = Object.entries(input.shape).filter(([key]) => !apiOnly?.includes(key));
    const inputSchema = apiOnly ? z.strictObject(Object.fromEntries(shared)) : input;
    const annotations = { ...hints, openWorldHint: false };
    server.registerTool(name, { title, description, inputSchema, annotations }, (args, { mcpReq: { signal } }) =>
      replyOf(desk.run(tool, args, { ...agent, signal })),
    );
  }
  return server;
}

/** Serves until the client closes stdin, or `signal` aborts. */
export async function serveOverStdio(desk: Desk, signal: AbortSignal): Promise<void> {
  // One line that a dependency logs to stdout would break the protocol.
  globalThis.console = new Console(process.stderr);
  const connection = serveStdio(() => serverFor(desk, { writer: desk.writer, lane: "" }), {
    onerror: ({ message }) => desk.log(message),
  });
  await new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve).once("pause", resolve);
    addAbortListener(signal, resolve);
  });
  await connection.close();
}
