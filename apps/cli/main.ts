#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { createRequire } from "node:module";
import { codeOf, toMasreadError } from "../../errors.ts";
import { registerCounts } from "./counts.ts";
import { registerDemo } from "./demo.ts";
import { registerNotes } from "./notes.ts";
import { EXIT, exitCodeOf, say, show } from "./output.ts";
import { registerRead } from "./read.ts";
import { registerRelay } from "./relay.ts";
import { registerReplay } from "./replay.ts";
import { registerSense } from "./sense.ts";
import { registerServers } from "./servers.ts";
import { registerState } from "./state.ts";
import { registerStore } from "./store.ts";
import { registerSync } from "./sync.ts";
import { registerWrite } from "./write.ts";

const { version } = createRequire(import.meta.url)("masread/package.json") as { version: string };

const program = new Command("masread")
  .description("Shared memory for AI agents")
  .version(version)
  .option("--store <dir>", "the store's folder (default: MASREAD_STORE, else the nearest .masread upwards)")
  .option("--json", "print the result as JSON")
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

for (const register of [
  registerDemo,
  registerWrite,
  registerRead,
  registerNotes,
  registerServers,
  registerCounts,
  registerState,
  registerSense,
  registerReplay,
  registerStore,
  registerSync,
  registerRelay,
])
  register(program);

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (cause) {
  if (cause instanceof CommanderError) {
    const error = { code: "INVALID_INPUT", message: cause.message.replace(/^error: /, "") };
    if (cause.exitCode !== 0 && process.argv.includes("--json")) show({ error }, true, () => []);
    process.exitCode = cause.exitCode === 0 ? EXIT.done : EXIT.usage;
  } else {
    const { code, message } = toMasreadError(cause);
    say(`masread: ${message}`);
    if (program.opts<{ json?: boolean }>().json) show({ error: { code, message } }, true, () => []);
    process.exitCode = exitCodeOf(code);
  }
}
