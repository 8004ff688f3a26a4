import { Option } from "commander";
import type { Command } from "commander";
import { access, constants, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, MasreadError } from "../../errors.ts";
import { compareRuns, describeControls, draftExercise, loadRun, renderReport, replay } from "../../replay/index.ts";
import type { Comparison, DraftOptions, ReplayOptions, ReplayResult, Score } from "../../replay/index.ts";
import { examples, withSeriesOptions } from "./options.ts";
import { plural, say, show } from "./output.ts";
import { watched } from "./run.ts";
import { wholeNumber } from "./values.ts";

const MISSES_SHOWN = 10;

interface ReplayFlags extends ReplayOptions, DraftOptions {
  init?: string[];
  report?: string;
  save?: string;
  compare?: string[];
  json?: boolean;
}

const fraction = ({ passed, total }: Score): string => `${passed}/${total}`;

function renderComparison({ stages, changed, unmatched }: Comparison): string[] {
  return [
    ...Object.entries(stages).map(
      ([stage, { before, after }]) => `${stage.padEnd(12)} ${fraction(before)} -> ${fraction(after)}`,
    ),
    `${plural(changed.length, "trial")} changed${unmatched > 0 ? `, and ${unmatched} are in only one run` : ""}.`,
    ...changed
      .slice(0, MISSES_SHOWN)
      .map(
        ({ question, contamination, before, after }) =>
          `  ${before.miss ?? "right"} -> ${after.miss ?? "right"}: ${question} (among ${contamination})`,
      ),
  ];
}

function renderResult({
  stages,
  controls,
  falseFindings,
  trials,
  comparison,
}: ReplayResult & { comparison?: Comparison }): string[] {
  const misses = trials.filter(({ miss }) => miss);
  return [
    ...Object.entries(stages).map(([stage, score]) => `${stage.padEnd(12)} ${fraction(score)}`),
    `Findings outside every true window: ${falseFindings}`,
    ...describeControls(controls).map(([meaning, score]) => `${meaning} in ${score}`),
    ...misses
      .slice(0, MISSES_SHOWN)
      .map(
        ({ miss, anomaly, question, expected, answer }) =>
          `Miss at ${miss} (${anomaly}): ${question}${expected === null ? "" : ` Expected ${expected}, got ${answer ?? "no answer"}.`}`,
      ),
    ...(misses.length > MISSES_SHOWN
      ? [`...and ${misses.length - MISSES_SHOWN} more. --report shows each with its trace.`]
      : []),
    ...(comparison ? ["", ...renderComparison(comparison)] : []),
  ];
}

async function draft(path: string | undefined, flags: ReplayFlags): Promise<void> {
  const text = await draftExercise(flags.init!, { ...flags, folder: path && dirname(path) });
  if (path === undefined) return show({ exercise: text }, flags.json, () => [text.trimEnd()]);
  await writeFile(path, text, { flag: "wx" }).catch((cause: unknown) => {
    throw codeOf(cause) === "EEXIST" ? new MasreadError("INVALID_INPUT", `${path} exists already.`, { cause }) : cause;
  });
  show({ path }, flags.json, () => [`Wrote ${path}. Correct its anomalies, then run: masread replay ${path}`]);
}

/** An output may take the place of an earlier result or report, but of no other file. */
async function requireFree(path: string): Promise<void> {
  const start = await access(dirname(path), constants.W_OK).then(
    () => readFile(path, "utf8").catch((error: unknown) => (codeOf(error) === "ENOENT" ? "" : undefined)),
    () => undefined,
  );
  if (start === "" || /^\{"seed":\d+,"model":".*?","stages"|<title>masread replay</.test(start ?? "")) return;
  throw new MasreadError(
    "INVALID_INPUT",
    `Cannot write ${path}. Name a new file, or an earlier result, in a folder that exists.`,
  );
}

/** A run takes minutes, so what could fail after it is tried before. */
async function play(
  path: string | undefined,
  { model, seed, report, save, compare = [], json }: ReplayFlags,
): Promise<void> {
  if (compare.length > 2) throw new MasreadError("INVALID_INPUT", "--compare takes one saved run, or two.");
  const [earlier, later] = await Promise.all(compare.map(loadRun));
  if (earlier && later) return show(compareRuns(earlier, later), json, renderComparison);
  for (const output of [report, save]) if (output !== undefined) await requireFree(output);
  const result = await watched((watch) => replay(path, { ...watch, model, seed }));
  show({ ...result, comparison: earlier && compareRuns(earlier, result) }, json, renderResult);
  if (save) await writeFile(save, JSON.stringify(result));
  if (report) await writeFile(report, renderReport(result));
  if (report) say(`Wrote ${report}`);
}

export function registerReplay(program: Command): void {
  withSeriesOptions(
    program
      .command("replay")
      .description("run an anomaly exercise from writers to answers; an interrupted run resumes")
      .argument("[exercise]", "a YAML or JSON file (default: the built-in exercise)")
      .option("--report <file>", "write an HTML page with the series, the stages and each miss")
      .option("--save <file>", "write the result as JSON, for --compare")
      .option("--compare <file...>", "compare with a saved run; with two, compare those and run nothing")
      .option("--seed <number>", "instead of the exercise's", wholeNumber)
      .option("--model <model>", "instead of the exercise's")
      .addOption(
        new Option(
          "--init <series...>",
          "draft the exercise, whose name goes first, from series read by the options below",
        ).conflicts(["report", "save", "compare"]),
      ),
  )
    .addHelpText(
      "after",
      examples("masread replay --report replay.html", "masread replay exercise.yaml --init cpu.csv"),
    )
    .action(async (path: string | undefined, _: object, command: Command) => {
      const flags = command.optsWithGlobals<ReplayFlags>();
      const misplaced = (["time", "value", "by", "tz", "dateOrder", "decimal", "detector"] as const).find(
        (name) => flags[name],
      );
      if (misplaced && !flags.init)
        throw new MasreadError(
          "INVALID_INPUT",
          `Set ${misplaced} in the exercise file. As an option it is for --init.`,
        );
      await (flags.init ? draft(path, flags) : play(path, flags));
    });
}
