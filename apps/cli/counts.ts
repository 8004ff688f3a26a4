import { Option } from "commander";
import type { Command } from "commander";
import type {
  CountResult,
  GroupOptions,
  OverlapFigures,
  OverlapResult,
  SketchOptions,
  SketchResult,
} from "../../memory/index.ts";
import { TABLE_FORMATS } from "../../writers/index.ts";
import { dateOrderOption, decimalOption, examples } from "./options.ts";
import { plural, say } from "./output.ts";
import { run } from "./run.ts";
import { collect, fileOrStdin, wholeNumber } from "./values.ts";

function renderCount({ distinct, exact, low, high }: Omit<CountResult, "groups">): string {
  return exact ? `${distinct} (exact)` : `${distinct} (estimated; 95% interval ${low} to ${high})`;
}

function renderOverlap(figures: OverlapFigures): string[] {
  return (["union", "intersection", "jaccard", "containment"] as const).map((name) => {
    const digits = (value: number): string => value.toFixed(name === "union" || name === "intersection" ? 0 : 3);
    const { low, high } = figures.intervals[name];
    const quality = figures.exact ? "exact" : `estimated; 95% interval ${digits(low)} to ${digits(high)}`;
    return `${name.padEnd(13)} ${digits(figures[name])} (${quality})`;
  });
}

function reportPass({ lines, matched, changed, skipped, unended }: SketchResult): void {
  say(
    `Read ${plural(lines, "line")}, and counted ${matched.toLocaleString("en")}.${changed ? "" : " The stream learnt nothing new."}`,
  );
  if (skipped.count > 0) say(`Skipped ${plural(skipped.count, "line")}:`);
  for (const { file, line, reason } of skipped.examples) say(`  ${file}${line ? `:${line}` : ""}: ${reason}`);
  if (skipped.count > skipped.examples.length) say("  ...");
  for (const file of unended)
    say(`${file}: the last line has no line break. It counts, until a later pass shows that it was only half a line.`);
}

export function registerCounts(program: Command): void {
  program
    .command("sketch")
    .description("count the distinct identities in tables and logs, into a stream")
    .argument("<file...>", "CSV, TSV, JSON Lines, Apache or nginx logs, gzipped or not; - for standard input")
    .requiredOption("--stream <name>", "the stream to add to")
    .requiredOption("--id <field>", "the field that holds the identity")
    .option("--by <field>", "group by a field, or by time:month, time:day, time:hour or time:minute")
    .option("--where <condition>", "count only such records, as in 'status>=500'; may be repeated", collect)
    .option("--pattern <regex>", "read any log: the named groups are its fields")
    .option("--tz <zone>", "the zone of the buckets, and of times without one (default: UTC)")
    .option("--time <field>", "the field that holds the time, if its name does not say")
    .addOption(dateOrderOption())
    .addOption(decimalOption())
    .addOption(new Option("--format <format>", "if the name and first lines do not say").choices(TABLE_FORMATS))
    .option("--fold-case", "count identities that differ only in letter case as one")
    .option("--registers <count>", "the size of each sketch in bytes, a power of two (default: 2048)", wholeNumber)
    .addHelpText("after", examples("masread sketch access.log --stream clients --id ip --by time:day"))
    .action(async (files: string[], options: SketchOptions, command: Command) => {
      const result = await run(
        command,
        (memory, watch) => memory.sketch(files.map(fileOrStdin), { ...options, ...watch }),
        (all) => [`${all.stream}: ${renderCount(all)}${all.groups > 0 ? `, in ${plural(all.groups, "group")}` : ""}`],
      );
      reportPass(result);
    });

  program
    .command("count")
    .description("the number of distinct identities in the union of streams")
    .argument("<stream...>", "STREAM, or STREAM:GROUP for one group")
    .option("--groups", "also for each group")
    .addHelpText(
      "after",
      examples("masread count clients --groups", "masread count clients:2015-05-18 clients:2015-05-19"),
    )
    .action(async (streams: string[], options: GroupOptions, command: Command) => {
      await run(
        command,
        (memory) => memory.count(streams, options),
        (result) => [
          renderCount(result),
          ...Object.entries(result.groups).map(([name, count]) => `  ${name}  ${renderCount(count)}`),
        ],
      );
    });

  const renderAll = (result: OverlapResult): string[] => [
    ...renderOverlap(result),
    ...Object.entries(result.groups).flatMap(([name, figures]) => ["", name, ...renderOverlap(figures)]),
  ];
  program
    .command("overlap")
    .description("union, intersection, Jaccard index, and the share of the first that is in the second")
    .argument("<first>", "STREAM or STREAM:GROUP")
    .argument("<second>")
    .option("--groups", "also for each group")
    .addHelpText("after", examples("masread overlap clients:2015-05-18 clients:2015-05-19"))
    .action(async (first: string, second: string, options: GroupOptions, command: Command) => {
      await run(command, (memory) => memory.overlap(first, second, options), renderAll);
    });
}
