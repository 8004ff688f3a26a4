import type { Command } from "commander";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { MasreadError, messageOf } from "../../errors.ts";
import { startRelay } from "../../memory/index.ts";
import type { RelayOptions } from "../../memory/index.ts";
import { examples } from "./options.ts";
import { print, say } from "./output.ts";
import { watched } from "./run.ts";
import { byteCount, folderPath, portNumber, wholeNumber } from "./values.ts";

interface RelayFlags extends Pick<RelayOptions, "port" | "host" | "data" | "postgres" | "s3"> {
  tlsCert?: string;
  tlsKey?: string;
  quota?: number;
  maxBlock?: number;
  maxMessage?: number;
  rate?: number;
  json?: boolean;
}

async function tlsOf({ tlsCert, tlsKey }: RelayFlags): Promise<RelayOptions["tls"]> {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (!tlsCert || !tlsKey) throw new MasreadError("INVALID_INPUT", "TLS needs both --tls-cert and --tls-key.");
  try {
    return { cert: await readFile(tlsCert), key: await readFile(tlsKey) };
  } catch (cause) {
    throw new MasreadError("INVALID_INPUT", `Cannot read the certificate or its key: ${messageOf(cause)}`, { cause });
  }
}

export function registerRelay(program: Command): void {
  program
    .command("relay")
    .description("run a server that stores and forwards sealed fragments; it needs no key and no model")
    .option("--port <port>", "0 takes any free one (default: 8787)", portNumber)
    .option("--host <host>", "the address to listen on (default: 127.0.0.1)")
    .option("--data <dir>", "the folder for its database and blocks", folderPath)
    .option("--postgres <url>", "keep fragments in PostgreSQL; goes with --s3")
    .option("--s3 <url>", "keep blocks at this endpoint, bucket and prefix")
    .option("--tls-cert <file>", "serve HTTPS with this certificate, in PEM")
    .option("--tls-key <file>", "its private key")
    .option("--quota <size>", "for each store (default: 100GB)", byteCount)
    .option("--max-block <size>", "the largest block (default: 1 GiB)", byteCount)
    .option("--max-message <size>", "the largest other request (default: 17 MiB)", byteCount)
    .option("--rate <count>", "requests a second, for each token (default: 500)", wholeNumber)
    .addHelpText("after", examples("masread relay --port 8787 --data ~/masread-relay"))
    .action(async (_: object, command: Command) => {
      const flags = command.optsWithGlobals<RelayFlags>();
      const { port, host, data, postgres, s3, quota, maxBlock, maxMessage, rate } = flags;
      const limits = { quotaBytes: quota, blockBytes: maxBlock, messageBytes: maxMessage, requestsPerSecond: rate };
      const token = process.env["MASREAD_TOKEN"] || undefined;
      const tls = await tlsOf(flags);
      await watched(async ({ signal }) => {
        const relay = await startRelay({ port, host, data, postgres, s3, token, tls, limits, log: say });
        const { url, tokenFile } = relay;
        print(flags.json ? JSON.stringify({ url, tokenFile }) : `Relay listening on ${url}`);
        if (tokenFile) say(`Its admin token is in ${tokenFile}`);
        if (!signal.aborted) await once(signal, "abort");
        await relay.close();
      });
    });
}
