import { Option } from "commander";
import type { Command } from "commander";
import type { FindingView, SenseOptions, SenseResult } from "../../memory/index.ts";
import { DETECTORS } from "../../writers/index.ts";
import { dateOrderOption, decimalOption } from "./notation.ts";
import { plural, print, say, shortId } from "./output.ts";
import { collect, examples, fileOrStdin, run, withModel } from "./run.ts";
import { reportDeferred } from "./write.ts";

function renderFinding({ id, time, series, kind, value, usual, open }: FindingView): string {
  const what = `${series}: ${kind}, ${value} against a usual ${Number(usual.toPrecision(6))}`;
  return `${shortId(id)}  ${time.replace(".000Z", "Z")}  ${what}${open ? " (still open)" : ""}`;
}

function report(result: SenseResult): void {
  const { inputs, findings, added, retracted } = result;
  for (const { file, rows, series, skipped } of inputs) {
    const names = series.length <= 5 ? `: ${series.map(({ name }) => name).join(", ")}` : "";
    say(`${file}: ${plural(rows, "row")}, ${series.length} series${names}`);
    for (const { count, reason, line } of skipped)
      say(`  Skipped ${count}: ${reason}${line ? ` (first on line ${line})` : ""}`);
  }
  say(
    `${plural(findings.length, "finding")}, ${added} new${retracted > 0 ? `; ${retracted} outdated and retracted` : ""}.`,
  );
  reportDeferred(result);
}

/** The options that say how to read a series. */
export function withSeriesOptions(command: Command): Command {
  return command
    .option("--time <field>", "the field that holds the time (default: found)")
    .option("--value <field>", "a field to watch; may be repeated (default: all that hold numbers)", collect)
    .option("--by <field>", "a field that tells series apart, such as host; may be repeated", collect)
    .option("--tz <zone>", "the zone of times without one (default: UTC)")
    .addOption(dateOrderOption())
    .addOption(decimalOption())
    .addOption(
      new Option("--detector <name>", "outlier is a fixed rule for spikes and drops (default: streaming)").choices(
        DETECTORS,
      ),
    );
}

export function registerSense(program: Command): void {
  withModel(withSeriesOptions(program.command("sense")))
    .description("find anomalies in time series, and store a finding for each")
    .argument("<file...>", "CSV, TSV or JSON Lines, gzipped or not; - for a live standard input")
    .option("--series <name>", "starts the name of every series (default: the file's name, where the fields give none)")
    .option("--scope <name>", "the project or team that the findings belong to")
    .option("--writer <name>", "who found them")
    .addOption(new Option("--encode", "make the blocks now, however many").conflicts("defer"))
    .option("--defer", "make the blocks later, at first read or by `encode`")
    .addHelpText(
      "after",
      examples("masread sense metrics.csv --by host", "tail -n +1 -f cpu.csv | masread sense - --series cpu"),
    )
    .action(async (files: string[], options: SenseOptions, command: Command) => {
      const { json } = command.optsWithGlobals<{ json?: boolean }>();
      const onFinding = json ? undefined : (finding: FindingView): void => print(renderFinding(finding));
      report(
        await run(
          command,
          (memory, watch) => memory.sense(files.map(fileOrStdin), { ...options, ...watch, onFinding }),
          () => [],
        ),
      );
    });
}
