import { Option } from "commander";
import type { Command } from "commander";
import { createInterface } from "node:readline";
import { MasreadError } from "../../errors.ts";
import type { InviteOptions, JoinOptions, JoinResult } from "../../memory/index.ts";
import { readText } from "../../writers/index.ts";
import { failIfRefused, renderCarried, renderSync } from "./intake.ts";
import { examples, insecureOption, noBlocksOption } from "./options.ts";
import { plural, say } from "./output.ts";
import { run } from "./run.ts";

function renderJoined({ path, notes, sync, previous }: JoinResult): string[] {
  return [
    ...(previous ? [...renderCarried(previous), `The store that was here is kept at ${previous.path}`] : []),
    ...(sync
      ? renderSync(sync)
      : ["The invite names no relay. Use `masread import` or `masread merge` to get the notes."]),
    `Joined at ${path}, with ${plural(notes, "note")}.`,
  ];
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

export function registerInvites(program: Command): void {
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
    .addOption(noBlocksOption())
    .addOption(insecureOption())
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
}
