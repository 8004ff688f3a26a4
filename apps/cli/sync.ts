import type { Command } from "commander";
import type { SyncOptions, SyncReport } from "../../memory/index.ts";
import { failIfRefused, renderSync } from "./intake.ts";
import { examples, insecureOption, noBlocksOption } from "./options.ts";
import { print } from "./output.ts";
import { run } from "./run.ts";

export function registerSync(program: Command): void {
  program
    .command("sync")
    .description("exchange fragments and blocks with the relay")
    .argument("[url]", "the relay (default: the one last used)")
    .option("--create", "register the store there, with the admin token in MASREAD_TOKEN")
    .option("--watch", "stay in sync until stopped; with --json, print one line for each exchange")
    .addOption(noBlocksOption())
    .addOption(insecureOption())
    .addHelpText("after", examples("masread sync http://127.0.0.1:8787 --create", "masread sync --watch"))
    .action(async (url: string | undefined, options: SyncOptions, command: Command) => {
      if (!options.watch)
        return failIfRefused(
          await run(command, (memory, watch) => memory.sync({ ...options, ...watch, url }), renderSync),
        );
      const { json } = command.optsWithGlobals<{ json?: boolean }>();
      const onSync = (report: SyncReport): void =>
        json ? print(JSON.stringify(report)) : print(...renderSync(report));
      await run(command, (memory, { signal }, note) =>
        memory.sync({
          ...options,
          url,
          signal,
          onSync,
          onRetry: ({ message }, ms) => note(`${message} Trying again in ${(ms / 1000).toFixed(1)} s.`),
        }),
      );
    });
}
