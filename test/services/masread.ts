/** The built command as a server, and the SDK's own client for it. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, vi } from "vitest";
import { cacheFolder } from "../../model/index.ts";
import { takeTicket } from "../../model/tickets.ts";
import { BUILT_CLI, tempFolder } from "../fixtures.ts";
import { tinyQwen3 } from "../model/tiny.ts";
import { kill } from "./servers.ts";

export const ERAS = ["legacy", "auto"] as const;
type Era = (typeof ERAS)[number];

export const soon = <Value>(look: () => Value | Promise<Value>) => expect.poll(look, { timeout: 60_000 });

/** A test that wants a download names its own hub. */
const flagsOf = (store: string, flags: string[]) => [
  ...flags,
  "--store",
  store,
  ...(process.env["HF_ENDPOINT"]?.includes("127.0.0.1") ? [] : ["--no-download"]),
];

export function spawned(store: string, flags: string[], node: string[] = []) {
  const child = spawn(process.execPath, [...node, BUILT_CLI, ...flagsOf(store, flags)]);
  onTestFinished(() => kill(child));
  return child;
}

async function connected(transport: StdioClientTransport | StreamableHTTPClientTransport, mode: Era) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  await client.connect(transport);
  const raw = (name: string, args = {}, signal?: AbortSignal) => client.callTool({ name, arguments: args }, { signal });
  const call = async (...args: Parameters<typeof raw>) => {
    const { structuredContent, content } = await raw(...args);
    // oxlint-disable-next-line typescript/no-explicit-any
    return (structuredContent ?? { refused: JSON.stringify(content) }) as any;
  };
  const tools = async () => (await client.listTools()).tools;
  return { client, raw, call, tools };
}

export function overStdio(store: string, flags: string[] = [], era: Era = "legacy", node: string[] = []) {
  const args = [...node, BUILT_CLI, ...flagsOf(store, ["mcp", ...flags])];
  const env = process.env as Record<string, string>;
  return connected(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }), era);
}

export async function listening(store: string, flags: string[]) {
  const child = spawned(store, [...flags, "--json"]);
  let said = "";
  child.stderr.on("data", (chunk) => (said += chunk));
  const died = once(child, "close").then(() => Promise.reject(new Error(said)));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), died]);
  return { child, ...(JSON.parse(line) as { url: string; tokenFile: string }) };
}

export async function overHttp(store: string, flags: string[] = []) {
  const server = await listening(store, ["mcp", "--http", "--port", "0", ...flags]);
  const token = readFileSync(server.tokenFile, "utf8").trim();
  const headers = { authorization: `Bearer ${token}` };
  const agent = (writer?: string, era: Era = "legacy") => {
    const url = new URL(writer ? `?writer=${writer}` : "", server.url);
    return connected(new StreamableHTTPClientTransport(url, { requestInit: { headers } }), era);
  };
  const send = (path: string, init: RequestInit = {}) =>
    fetch(new URL(path, server.url), { method: "POST", ...init, headers: { ...headers, ...(init.headers as object) } });
  const api = async (name: string, args: unknown = {}) => {
    const response = await send(`/api/${name}`, { body: JSON.stringify(args) });
    return { status: response.status, ...((await response.json()) as object) };
  };
  return { ...server, token, agent, send, api };
}

/** The tiny model with a cache of its own, so that the test can keep servers from the model by holding its turn. */
export async function ownModel({ meaning = false } = {}) {
  const cache = tempFolder();
  if (meaning) symlinkSync(join(cacheFolder(), "models"), join(cache, "models"));
  vi.stubEnv("MASREAD_MEANING", meaning ? "" : "off");
  vi.stubEnv("MASREAD_CACHE", cache);
  const hold = async () => {
    const release = await takeTicket();
    onTestFinished(release);
    return release;
  };
  return { model: await tinyQwen3(), hold, waiting: () => readdirSync(join(cache, "turns")).length - 1 };
}
