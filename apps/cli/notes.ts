import type { Command } from "commander";
import prettyBytes from "pretty-bytes";
import { MasreadError } from "../../errors.ts";
import type { ForgetOptions, ListOptions, ShowResult } from "../../memory/index.ts";
import { examples, withFilters } from "./options.ts";
import { plural, say } from "./output.ts";
import { run } from "./run.ts";
import { wholeNumber } from "./values.ts";
import { placeOf, renderNote, reportDamaged, shortId } from "./views.ts";

const LIST_CHARACTERS = 200;

function renderDetails(note: ShowResult): string[] {
  const facts = {
    id: note.id,
    state: note.state,
    subject: note.subject,
    scope: note.scope,
    writer: note.writer,
    time: note.at,
    from: placeOf(note),
    replaces: note.replaces.map(shortId).join(", "),
    "replaced by": note.replacedBy.map(shortId).join(", "),
    conflicts: note.conflicts.map(shortId).join(", "),
    blocks: note.blocks.map(({ bytes }) => prettyBytes(bytes)).join(", ") || "none here",
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? [`${name.padEnd(12)} ${value}`] : []));
  return note.text === null ? lines : [...lines, "", note.text];
}

export function registerNotes(program: Command): void {
  withFilters(program.command("list"))
    .description("list the live notes, newest first")
    .option("--limit <count>", "the most notes to list", wholeNumber)
    .addHelpText("after", examples("masread list --writer plant-monitor --since yesterday"))
    .action(async (options: ListOptions, command: Command) => {
      const { notes, total, damaged } = await run(
        command,
        (memory) => memory.list(options),
        (result) => result.notes.flatMap((note) => renderNote(note, LIST_CHARACTERS)),
      );
      if (reportDamaged(damaged)) return;
      if (total === 0) say("No notes.");
      else if (notes.length < total) say(`${notes.length} of ${plural(total, "note")}.`);
    });

  program
    .command("show")
    .description("show one note in full, live or not")
    .argument("<id>", "its id, or any unique prefix")
    .addHelpText("after", examples("masread show 3fa2"))
    .action(async (id: string, _: object, command: Command) => {
      await run(command, (memory) => memory.show(id), renderDetails);
    });

  program
    .command("forget")
    .description("take notes, or a stream, out of routes, counts and answers")
    .argument("[id...]", "the notes' ids, or unique prefixes")
    .option("--stream <name>", "forget this stream instead, with its definition")
    .option("--purge", "also delete their text, tags, blocks and cached readings from the disk")
    .addHelpText("after", examples("masread forget 3fa2 --purge"))
    .action(async (ids: string[], { stream, purge }: ForgetOptions & { stream?: string }, command: Command) => {
      if ((stream === undefined) === (ids.length === 0))
        throw new MasreadError("INVALID_INPUT", "Give either ids or --stream.");
      await run(
        command,
        (memory) => memory.forget(stream === undefined ? ids : { stream }, { purge }),
        (result) => result.ids.map((id) => `${result.purged ? "Purged" : "Forgot"} ${shortId(id)}`),
      );
    });
}
