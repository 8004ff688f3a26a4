import { Option } from "commander";
import type { Command } from "commander";
import { createInterface } from "node:readline";
import prettyBytes from "pretty-bytes";
import { MasreadError } from "../../errors.ts";
import type {
  BlockOptions,
  Carried,
  ExportOptions,
  Intake,
  InviteOptions,
  JoinOptions,
  JoinResult,
  MergeResult,
  Moved,
  SyncOptions,
  SyncReport,
} from "../../memory/index.ts";
import { readText } from "../../writers/index.ts";
import { EXIT, plural, print, say, shortId } from "./output.ts";
import { examples, run } from "./run.ts";

const ITEMS_SHOWN = 5;

function amountOf({ fragments, blocks, bytes }: Moved): string {
  return fragments + blocks === 0
    ? "nothing"
    : `${plural(fragments, "fragment")} and ${plural(blocks, "block")} (${prettyBytes(bytes)})`;
}

/** One line for each reason, with the first few things that it applies to. */
function byReason(heading: string, items: { what: string; reason: string }[]): string[] {
  return [...new Set(items.map(({ reason }) => reason))].map((reason) => {
    const names = items.filter((item) => item.reason === reason).map(({ what }) => what);
    const more = names.length > ITEMS_SHOWN ? ` and ${names.length - ITEMS_SHOWN} more` : "";
    return `${heading}: ${names.slice(0, ITEMS_SHOWN).join(", ")}${more}. ${reason}`;
  });
}

function renderIntake({ received, refused, conflicts, digest }: Intake, sent?: Moved): string[] {
  return [
    `${sent ? `Sent ${amountOf(sent)}; received` : "Received"} ${amountOf(received)}. Digest ${shortId(digest)}.`,
    ...conflicts.map(
      (id) => `Conflict: ${shortId(id)} and another note replace the same one. See \`masread show ${shortId(id)}\`.`,
    ),
    ...byReason(
      "Refused",
      refused.map(({ what, id, by, reason }) => ({ what: `${what} ${shortId(id)} (by the ${by})`, reason })),
    ),
  ];
}

/** Whatever was refused makes the command fail, although all the rest has moved. */
function failIfRefused(result: Intake | MergeResult | null): void {
  if (result && "refused" in result && result.refused.length > 0) process.exitCode = EXIT.failed;
}

function renderSync(report: SyncReport): string[] {
  return [
    ...renderIntake(report, report.sent),
    ...(report.unsent > 0 ? [`Unsent: ${plural(report.unsent, "fragment")}.`] : []),
  ];
}

function renderCarried({ notes, streams, leftBehind }: Carried): string[] {
  return [
    `Carried over ${plural(notes, "new note")} and ${plural(streams, "stream")}.`,
    ...byReason("Left behind", leftBehind),
  ];
}

function renderJoined({ path, notes, sync, previous }: JoinResult): string[] {
  return [
    ...(previous ? [...renderCarried(previous), `The store that was here is kept at ${previous.path}`] : []),
    ...(sync
      ? renderSync(sync)
      : ["The invite names no relay. Use `masread import` or `masread merge` to get the notes."]),
    `Joined at ${path}, with ${plural(notes, "note")}.`,
  ];
}

function renderMerged(result: MergeResult): string[] {
  return result.sameKey
    ? renderIntake(result, result.sent)
    : ["That store has another key, so it is only read.", ...renderCarried(result)];
}

/** At a terminal, Enter ends the invite. From a pipe, all of it is read, since mail may have wrapped it. */
async function readInvite(): Promise<string> {
  if (!process.stdin.isTTY) return readText(process.stdin);
  say("Paste the invite, and press Enter:");
  const lines = createInterface({ input: process.stdin });
  for await (const line of lines) {
    lines.close();
    return line;
  }
  return "";
}

export function registerSync(program: Command): void {
  const noBlocks = (): Option =>
    new Option("--no-blocks", "move only the notes; blocks are fetched or made when they are read");
  const insecure = (): Option => new Option("--insecure", "allow plain HTTP to another machine");

  program
    .command("sync")
    .description("exchange fragments and blocks with the relay")
    .argument("[url]", "the relay (default: the one last used)")
    .option("--create", "register the store there, with the admin token in MASREAD_TOKEN")
    .option("--watch", "stay in sync until stopped; with --json, print one line for each exchange")
    .addOption(noBlocks())
    .addOption(insecure())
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

  program
    .command("invite")
    .description("print one line that lets another machine join; it holds the store's key")
    .option("--read-only", "the relay will take nothing from it")
    .option("--name <label>", "a label for --list")
    .addOption(new Option("--list", "list the invites at the relay instead").conflicts(["readOnly", "name", "revoke"]))
    .addOption(
      new Option("--revoke <id>", "end an invite's access to the relay instead").conflicts(["readOnly", "name"]),
    )
    .addHelpText("after", examples("masread invite --name laptop", "masread invite --list"))
    .action(
      async ({ list, revoke, ...options }: InviteOptions & { list?: boolean; revoke?: string }, command: Command) => {
        if (list) {
          await run(
            command,
            (memory, watch) => memory.invites(watch),
            ({ invites }) =>
              invites.map(({ id, role, at, name }) => [id, role.padEnd(5), at, name].filter(Boolean).join("  ")),
          );
        } else if (revoke !== undefined) {
          await run(
            command,
            (memory, watch) => memory.revoke(revoke, watch),
            ({ revoked }) => [`Revoked ${plural(revoked, "invite")}.`],
          );
        } else {
          const { id } = await run(
            command,
            (memory, { signal }) => memory.invite({ ...options, signal }),
            ({ invite }) => [invite],
          );
          say(
            `This line holds the store's key. Send it as you would a password.${id ? ` To revoke it: masread invite --revoke ${id}` : ""}`,
          );
        }
      },
    );

  program
    .command("join")
    .description("become a replica of the store that an invite is for, and sync; notes that are here are carried over")
    .argument("[-]", "the invite is read from standard input, to keep the key out of the shell's history")
    .option("--no-carry", "leave the notes that are here in the old folder, unshared")
    .addOption(noBlocks())
    .addOption(insecure())
    .addHelpText("after", examples("masread join - < invite.txt"))
    .action(async (source: string | undefined, options: JoinOptions, command: Command) => {
      if (source !== undefined && source !== "-") {
        throw new MasreadError("INVALID_INPUT", "Give the invite on standard input: `masread join -`. It holds a key.");
      }
      const line = await readInvite();
      failIfRefused(
        (await run(command, (memory, watch) => memory.join(line, { ...options, ...watch }), renderJoined)).sync,
      );
    });

  program
    .command("export")
    .description("write the whole store to a sealed bundle")
    .argument("<file>")
    .addOption(noBlocks())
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
    .addOption(noBlocks())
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
    .addOption(noBlocks())
    .addHelpText("after", examples("masread merge ../other-project"))
    .action(async (folder: string, options: BlockOptions, command: Command) => {
      failIfRefused(
        await run(command, (memory, watch) => memory.merge(folder, { ...options, ...watch }), renderMerged),
      );
    });
}
