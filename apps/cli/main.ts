#!/usr/bin/env node
import { CommanderError } from "commander";
import { codeOf, toMasreadError } from "../../errors.ts";
import { EXIT, exitCodeOf, say, show } from "./output.ts";
import { program } from "./program.ts";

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
