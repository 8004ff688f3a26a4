/** Moving notes without a relay. */
import type { Command } from "commander";
import prettyBytes from "pretty-bytes";
import type { BlockOptions, ExportOptions, MergeResult } from "../../memory/index.ts";
import { failIfRefused, renderCarried, renderIntake } from "./intake.ts";
import { examples, noBlocksOption } from "./options.ts";
import { plural } from "./output.ts";
import { run } from "./run.ts";

function renderMerged(result: MergeResult): string[] {
  return result.sameKey
    ? renderIntake(result, result.sent)
    : ["That store has another key, so it is only read.", ...renderCarried(result)];
}

export function registerExchange(program: Command): void {
  program
    .command("export")
    .description("write the whole store to a sealed bundle")
    .argument("<file>")
    .addOption(noBlocksOption())
    .option("--plain", "write the live notes, unsealed, as JSON Lines that `add --file` reads")
    .addHelpText("after", examples("masread export notes.bundle --no-blocks", "masread export notes.jsonl --plain"))
    .action(async (file: string, options: ExportOptions, command: Command) => {
      await run(
        command,
        (memory, watch) => memory.export(file, { ...options, ...watch }),
        ({ path, notes, blocks, bytes }) => [
          `Wrote ${plural(notes, "note")} and ${plural(blocks, "block")} to ${path} (${prettyBytes(bytes)}).`,
        ],
      );
    });

  program
    .command("import")
    .description("merge a bundle that a replica of this store exported")
    .argument("<file>")
    .addOption(noBlocksOption())
    .addHelpText("after", examples("masread import notes.bundle"))
    .action(async (file: string, options: BlockOptions, command: Command) => {
      failIfRefused(
        await run(
          command,
          (memory, watch) => memory.import(file, { ...options, ...watch }),
          (intake) => renderIntake(intake),
        ),
      );
    });

  program
    .command("merge")
    .description(
      "give this replica and another folder's their union; of a store with another key, import the live notes",
    )
    .argument("<dir>")
    .addOption(noBlocksOption())
    .addHelpText("after", examples("masread merge ../other-project"))
    .action(async (folder: string, options: BlockOptions, command: Command) => {
      failIfRefused(
        await run(command, (memory, watch) => memory.merge(folder, { ...options, ...watch }), renderMerged),
      );
    });
}
