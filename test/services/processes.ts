import { fork } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import type { RelayOptions } from "../../sync/index.ts";
import { ADMIN } from "../sync/world.ts";
import { kill } from "./servers.ts";

/** Starts a script of this folder, which gets its input as JSON, and is killed at the end of the test. */
export function launch(script: string, input: object) {
  const child = fork(new URL(script, import.meta.url), [JSON.stringify(input)], {
    execArgv: [],
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  onTestFinished(() => kill(child));
  return child;
}

export async function relayProcess(options: RelayOptions) {
  const child = launch("relay.mjs", { port: 0, token: ADMIN, ...options });
  const died = once(child, "exit").then(() => Promise.reject(new Error("The relay did not start.")));
  const [url] = await Promise.race([once(child, "message"), died]);
  return { child, url: url as string };
}
