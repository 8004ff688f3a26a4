import { Option } from "commander";
import type { Command } from "commander";
import { statSync } from "node:fs";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";
import { MasreadError } from "../../errors.ts";
import type { AddInput, AddOptions, AddResult, Estimate } from "../../memory/index.ts";
import { readText } from "../../writers/index.ts";
import { examples, withEncoding, withModel } from "./options.ts";
import { EXIT, plural, say } from "./output.ts";
import { run } from "./run.ts";
import { collect } from "./values.ts";
import { indent, reportDeferred } from "./views.ts";

/** More ids than this are of use only to a program, which has `--json`. */
const IDS_SHOWN = 20;
const UNREAD_SHOWN = 10;

interface AddFlags extends AddOptions {
  file?: string[];
  ref?: string;
  routeBy?: string;
  replaces?: string[];
  identity?: string[];
}

function identitiesOf(pairs: string[] = []): Record<string, string[]> {
  const byStream = new Map<string, string[]>();
  for (const pair of pairs) {
    const [, stream, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!stream) throw new MasreadError("INVALID_INPUT", `--identity takes STREAM=VALUE, not "${pair}".`);
    byStream.set(stream, [...(byStream.get(stream) ?? []), value!]);
  }
  return Object.fromEntries(byStream);
}

async function inputOf(
  text: string | undefined,
  { file, ref, routeBy, replaces, identity }: AddFlags,
): Promise<AddInput> {
  if (file && text !== undefined) throw new MasreadError("INVALID_INPUT", "Give a text or --file, not both.");
  if (file) return { files: file };
  if (text === undefined) throw new MasreadError("INVALID_INPUT", "Give a text, --file PATH, or - for standard input.");
  if (/^\S{1,200}\.\w+$/.test(text) && statSync(text, { throwIfNoEntry: false })?.isFile()) {
    throw new MasreadError(
      "INVALID_INPUT",
      `${text} is a file. Add it with --file, or pipe in its name to store that.`,
    );
  }
  return {
    text: text === "-" ? await readText(process.stdin) : text,
    ref,
    routeBy,
    replaces,
    identities: identitiesOf(identity),
  };
}

function reportAdded(result: AddResult): void {
  const { added, repeated, unchanged, skipped, retracted, unread, preview } = result;
  for (const { path, reason } of unread.slice(0, UNREAD_SHOWN)) say(`Not read: ${path}: ${reason}`);
  if (unread.length > UNREAD_SHOWN) say(`Not read: ${plural(unread.length - UNREAD_SHOWN, "more file")}.`);
  const details = [
    `${preview ? "Would add" : "Added"} ${plural(added, "note")}`,
    repeated + unchanged > 0 && `${repeated + unchanged} already stored`,
    skipped > 0 && `${skipped} left out as forgotten or replaced`,
    retracted > 0 && `${retracted} outdated and retracted`,
  ];
  say(`${details.filter(Boolean).join("; ")}.`);
  if (result.wordsOnlyBecause)
    say(`They are found by their words alone until \`masread encode\`. ${result.wordsOnlyBecause}`);
  reportDeferred(result);
}

function renderAdded({ ids, preview }: AddResult): string[] {
  if (!preview) return ids.length <= IDS_SHOWN ? ids : [];
  return preview.flatMap(({ outcome, ref, line, subject, text }) => [
    [outcome, ref, line && `line ${line}`].filter(Boolean).join("  "),
    indent(subject ? `${subject}: ${text}` : text),
  ]);
}

function describe({ notes, tokens, bytes, seconds, overBudget }: Estimate): string {
  const time = prettyMs(Math.ceil(seconds) * 1000, { unitCount: 2 });
  const work = `${plural(notes, "note")} to encode (${plural(tokens, "token")}): about ${time}, and ${prettyBytes(bytes)} of disk.`;
  const rest = `The disk budget has no room for ${plural(overBudget, "note")}, which will be encoded when read.`;
  return [notes > 0 ? work : "Nothing to encode.", ...(overBudget > 0 ? [rest] : [])].join(" ");
}

export function registerWrite(program: Command): void {
  const single = (flags: string, description: string): Option => new Option(flags, description).conflicts("file");
  withEncoding(withModel(program.command("add")))
    .description("store a note, standard input, or files and folders")
    .argument("[text]", "the note, or - to read it from standard input")
    .showHelpAfterError("(a text that starts with a dash goes after --)")
    .option("--file <path...>", "Markdown, text, JSON, JSON Lines or CSV files, or folders of them")
    .option("--subject <text>", "what the note is about")
    .option("--scope <name>", "the project or team that it belongs to")
    .option("--writer <name>", "who wrote it")
    .option("--at <time>", "when it was true or learnt (default: now)")
    .addOption(single("--ref <name>", "your own name for it, which comes back with answers"))
    .addOption(single("--route-by <text>", "make the tags and the vector from this text instead"))
    .addOption(single("--replaces <id>", "retire that note; may be repeated").argParser(collect))
    .addOption(
      single("--identity <stream=value>", "count this value in a stream while the note is live").argParser(collect),
    )
    .option("--dry-run", "show what would be added, and store nothing")
    .addHelpText(
      "after",
      examples('masread add "Pump 7 is offline." --writer plant-monitor', "masread add --file docs/"),
    )
    .action(async (text: string | undefined, flags: AddFlags, command: Command) => {
      const input = await inputOf(text, flags);
      const { subject, scope, writer, at, encode, defer, dryRun } = flags;
      const options = { subject, scope, writer, at, encode, defer, dryRun };
      reportAdded(await run(command, (memory, watch) => memory.add(input, { ...options, ...watch }), renderAdded));
    });

  withModel(program.command("encode"))
    .description("fetch the models, and make the vectors and blocks that are lacking; it resumes after an interruption")
    .option("--no-blocks", "make only the vectors, without the language model")
    .option("--dry-run", "only say how much time and disk it will take")
    .addHelpText("after", examples("masread encode"))
    .action(async ({ dryRun, blocks }: { dryRun?: boolean; blocks: boolean }, command: Command) => {
      const { wordsOnlyBecause } = await run(
        command,
        (memory, watch, note) =>
          memory.encode({ ...watch, dryRun, blocks, onEstimate: (estimate) => note(describe(estimate)) }),
        ({ encoded, embedded, remaining }) => [
          ...(embedded > 0 || !blocks ? [`Made the vectors of ${plural(embedded, "note")}.`] : []),
          ...(blocks ? [`Encoded ${plural(encoded, "note")}; ${remaining} without a block.`] : []),
        ],
      );
      if (wordsOnlyBecause) say(`No vectors were made. ${wordsOnlyBecause}`);
      if (wordsOnlyBecause && !blocks) process.exitCode = EXIT.failed;
    });
}
