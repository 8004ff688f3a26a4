import type { Command } from "commander";
import type { FindingView, SenseOptions, SenseResult } from "../../memory/index.ts";
import { examples, withEncoding, withModel, withSeriesOptions } from "./options.ts";
import { plural, print, say } from "./output.ts";
import { run } from "./run.ts";
import { fileOrStdin } from "./values.ts";
import { reportDeferred, shortId } from "./views.ts";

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

export function registerSense(program: Command): void {
  withEncoding(withModel(withSeriesOptions(program.command("sense"))))
    .description("find anomalies in time series, and store a finding for each")
    .argument("<file...>", "CSV, TSV or JSON Lines, gzipped or not; - for a live standard input")
    .option("--series <name>", "starts the name of every series (default: the file's name, where the fields give none)")
    .option("--scope <name>", "the project or team that the findings belong to")
    .option("--writer <name>", "who found them")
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
