import type { Command } from "commander";
import prettyBytes from "pretty-bytes";
import { REPAIR_ADVICE } from "../../errors.ts";
import type { InitOptions, StatusResult, VerifyOptions, VerifyResult } from "../../memory/index.ts";
import { examples } from "./options.ts";
import { EXIT, plural } from "./output.ts";
import { run } from "./run.ts";
import { byteCount } from "./values.ts";

function renderStatus({
  path,
  model,
  latentOnly,
  meaning,
  unembedded,
  notes,
  deferred,
  fragments,
  blocks,
  disk,
  streams,
  variables,
  relay,
  unsent,
  digest,
}: StatusResult): string[] {
  return [
    `Store      ${path}${latentOnly ? " (latent-only)" : ""}`,
    `Model      ${model}`,
    `Notes      ${notes}${deferred > 0 ? `, ${deferred} not encoded yet` : ""}`,
    `Routing    by words${meaning ? " and meaning" : ""}${unembedded > 0 ? `; \`masread encode\` adds the vectors of ${plural(unembedded, "note")}` : ""}`,
    ...streams.map(({ name, definitions }) =>
      `Stream     ${name}  ${definitions.join("  CONFLICTS WITH  ")}`.trimEnd(),
    ),
    ...(variables > 0 ? [`Variables  ${variables}`] : []),
    `Fragments  ${fragments}, in a database of ${prettyBytes(disk.database)}`,
    `Blocks     ${blocks}, taking ${prettyBytes(disk.blocks)} of ${prettyBytes(disk.budget)}`,
    ...(relay
      ? [`Relay      ${relay.url}${relay.readOnly ? " (read-only)" : ""}, ${plural(unsent, "fragment")} unsent`]
      : []),
    `Digest     ${digest}`,
  ];
}

function renderVerified({ ok, problems, fragments, repair }: VerifyResult): string[] {
  const { done = [], lost = [], kept } = repair ?? {};
  const lines = [
    ...done,
    ...lost.map((what) => `LOST: ${what}`),
    ...(kept ? [`The damaged bytes, and this list, are in ${kept} until you delete it or purge a note.`] : []),
    ...problems.map(({ where, message }) => `${where}: ${message}`),
  ];
  const checked = `${plural(fragments, "fragment")} and their blocks`;
  if (ok && done.length === 0) return [`No damage found in ${checked}.`];
  if (problems.length === 0) return [...lines, `No damage is left in ${checked}.`];
  const count = plural(problems.length, "problem");
  return [...lines, repair ? `Could not repair ${count}.` : `Found ${count}. ${REPAIR_ADVICE}`];
}

export function registerStore(program: Command): void {
  program
    .command("init")
    .description("make a store, or change its settings; the first `add` makes one too")
    .option("--model <model>", "a GGUF path, an hf: URI, smollm2-135m, smollm2-360m or smollm2-1.7b (the default)")
    .option("--latent-only", "keep no text, only blocks and tags; for a new store only")
    .option("--meaning", "route by meaning as well as by words (the default)")
    .option("--no-meaning", "make no vectors, and route by words alone")
    .option("--disk-budget <size>", "what blocks may take (default: 5GB)", byteCount)
    .addHelpText("after", examples("masread init --model smollm2-360m --disk-budget 20GB"))
    .action(async (options: InitOptions, command: Command) => {
      await run(command, (memory) => memory.init(options), renderStatus);
    });

  program
    .command("status")
    .description("show the counts, the model and the disk use")
    .addHelpText("after", examples("masread status --json"))
    .action(async (_: object, command: Command) => {
      await run(command, (memory) => memory.status(), renderStatus);
    });

  program
    .command("verify")
    .description("check every hash, signature and seal, and the index")
    .option("--repair", "restore what is damaged from the whole fragments, the relay and the notes' sources")
    .addHelpText("after", examples("masread verify", "masread verify --repair"))
    .action(async (options: VerifyOptions, command: Command) => {
      const { ok } = await run(command, (memory, watch) => memory.verify({ ...options, ...watch }), renderVerified);
      if (!ok) process.exitCode = EXIT.failed;
    });
}
