/** `mcp` and `ui`. Their libraries load only when one of them runs. */
import type { Command } from "commander";
import { once } from "node:events";
import { MasreadError } from "../../errors.ts";
import type { Desk } from "../mcp/index.ts";
import { examples, withModel } from "./options.ts";
import { print, say } from "./output.ts";
import { watched } from "./run.ts";
import { duration, folderPath, portNumber } from "./values.ts";

const MCP_PORT = 8788;

/** What was acknowledged is durable, so a download that hangs need not keep a server whose client has gone. */
const CLOSING_MS = 15_000;

interface Flags {
  store?: string;
  json?: boolean;
  model?: string;
  writer?: string;
  scope?: string;
  readOnly?: boolean;
  deadline?: number;
  idle?: number;
  download: boolean;
  http?: boolean;
  port?: number;
}

function withTerms(command: Command): Command {
  return withModel(command)
    .option("--writer <name>", "the writer of what is stored through this server")
    .option("--scope <name>", "serve only this scope; nothing of other scopes can be seen or changed")
    .option("--read-only", "change nothing")
    .option("--idle <time>", "unload the model after this long without use (default: 10m)", duration)
    .option("--no-download", "never fetch a model; by default it is fetched in the background");
}

/** With `create`, a missing store is made now. Otherwise the first write makes it. */
function atDesk(flags: Flags, create: boolean, work: (desk: Desk, stop: AbortSignal) => Promise<void>): Promise<void> {
  return watched(async ({ signal }) => {
    const { Desk } = await import("../mcp/index.ts");
    const path = flags.store ?? (folderPath(process.env["MASREAD_STORE"] ?? "") || undefined);
    const { deadline: deadlineMs, idle: idleMs } = flags;
    const desk = await Desk.open({ ...flags, path, deadlineMs, idleMs, create: false, log: say });
    try {
      if (create && !desk.readOnly && !desk.memory.exists) say(`Created a store at ${(await desk.memory.init()).path}`);
      desk.download.embedder();
      await work(desk, signal);
    } finally {
      setTimeout(() => process.exit(), CLOSING_MS).unref();
      await desk.close();
    }
  });
}

function overHttp(flags: Flags, purpose: "mcp" | "ui"): Promise<void> {
  return atDesk(flags, true, async (desk, signal) => {
    const { givenToken, keptToken, listen, newToken } = await import("../web/index.ts");
    // A store that is missing or will not open is better refused now than at every call.
    await desk.status();
    const given = givenToken();
    const kept = given === undefined && purpose === "mcp" ? keptToken(desk) : undefined;
    const token = given ?? kept?.token ?? newToken();
    const server = await listen(desk, flags.port ?? (purpose === "mcp" ? MCP_PORT : 0), token);
    if (purpose === "ui") {
      const url = `${server.url}/#token=${encodeURIComponent(token)}`;
      print(flags.json ? JSON.stringify({ url }) : `Open ${url}`);
    } else {
      const url = `${server.url}/mcp`;
      print(flags.json ? JSON.stringify({ url, tokenFile: kept?.file }) : `MCP server listening on ${url}`);
      say(`Its page is at ${server.url}, and its token is in ${kept?.file ?? "MASREAD_SERVER_TOKEN"}`);
    }
    if (!signal.aborted) await once(signal, "abort");
    await server.close();
  });
}

export function registerServers(program: Command): void {
  withTerms(program.command("mcp"))
    .description("serve the memory to agents over MCP, on stdio or HTTP")
    .option("--deadline <time>", "after this, `ask` returns the routed notes instead (default: 45s)", duration)
    .option("--http", "serve several agents on 127.0.0.1 from one warm model, with a JSON API and the page")
    .option("--port <port>", `with --http; 0 takes any free one (default: ${MCP_PORT})`, portNumber)
    .addHelpText(
      "after",
      examples("masread mcp --store ~/memory --writer planner", "masread mcp --store ~/memory --http --scope ops"),
    )
    .action(async (_: object, command: Command) => {
      const flags = command.optsWithGlobals<Flags>();
      if (flags.http) return overHttp(flags, "mcp");
      if (flags.port !== undefined) throw new MasreadError("INVALID_INPUT", "--port goes with --http.");
      // Clients start a server in whatever folder they are in, so a store that nobody named waits for a write.
      const named = Boolean(flags.store ?? process.env["MASREAD_STORE"]);
      await atDesk(flags, named, async (desk, signal) => {
        const { serveOverStdio } = await import("../mcp/index.ts");
        await serveOverStdio(desk, signal);
      });
    });

  withTerms(program.command("ui"))
    .description("open a local page to ask, and to see and change what is stored")
    .option("--port <port>", "on 127.0.0.1 (default: any free one)", portNumber)
    .addHelpText("after", examples("masread ui --writer ines"))
    .action((_: object, command: Command) => overHttp(command.optsWithGlobals<Flags>(), "ui"));
}
