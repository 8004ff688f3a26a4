import { Option } from "commander";
import type { Command } from "commander";
import { READ_MODES } from "../../memory/index.ts";
import type { AskOptions, AskResult, RecallOptions } from "../../memory/index.ts";
import { renderTrace } from "./explain.ts";
import { examples, withFilters, withModel } from "./options.ts";
import { EXIT, say } from "./output.ts";
import { run } from "./run.ts";
import { wholeNumber } from "./values.ts";
import { renderNote, reportDamaged, shortId } from "./views.ts";

const SOURCE_CHARACTERS = 160;

function renderAnswer({ answer, sources, conflict = [] }: AskResult): string[] {
  if (answer === null) return [];
  const sides = conflict.map((side) => `  ${shortId(side.id)} says ${side.answer ?? "nothing on this"}`);
  return [
    answer,
    ...(sides.length > 0
      ? ["", "These notes replaced the same one. Forget or replace one to settle it:", ...sides]
      : []),
    "",
    "Sources:",
    ...sources.flatMap((source) => renderNote(source, source.at ? SOURCE_CHARACTERS : Infinity)),
  ];
}

function reportWordsOnly(because: string | undefined): void {
  if (because) say(`Routed by words alone. ${because}`);
}

export function registerRead(program: Command): void {
  withFilters(program.command("recall"))
    .description("list the notes that a question routes to, best first, without the language model")
    .argument("<question...>")
    .option("-k <count>", "the most notes to list (default: 5)", wholeNumber)
    .addHelpText("after", examples('masread recall "Which pump is offline?"'))
    .action(async (words: string[], options: RecallOptions, command: Command) => {
      const { notes, damaged, wordsOnlyBecause } = await run(
        command,
        (memory, watch) => memory.recall(words.join(" "), { ...options, ...watch }),
        (result) => result.notes.flatMap((note) => renderNote(note)),
      );
      reportWordsOnly(wordsOnlyBecause);
      if (reportDamaged(damaged) || notes.length > 0) return;
      const filtered = Object.keys(options).some((name) => name !== "k");
      say(`No evidence found. No note${filtered ? " that passes the filters" : ""} is close to the question.`);
      process.exitCode = EXIT.noEvidence;
    });

  withModel(withFilters(program.command("ask")))
    .description("answer a question from the stored notes, with its sources")
    .argument("<question...>")
    .addOption(
      new Option("--read <mode>", "how to read; colocated and text are controls").choices(READ_MODES).default("masked"),
    )
    .option("-k <count>", "the most notes to consider (default: 4)", wholeNumber)
    .option("--explain", "show each stage: what was routed and why, what each read said, tokens and time")
    .addHelpText("after", examples('masread ask "Which pump is offline?" --explain'))
    .action(
      async (
        words: string[],
        { explain, model: _, ...options }: AskOptions & { explain?: boolean; model?: string },
        command: Command,
      ) => {
        const { answer, trace, wordsOnlyBecause } = await run(
          command,
          (memory, watch) => memory.ask(words.join(" "), { ...options, ...watch }),
          (result) => [...renderAnswer(result), ...(explain ? ["", ...renderTrace(result.trace)] : [])],
        );
        reportWordsOnly(wordsOnlyBecause);
        if (reportDamaged(trace.routing.damaged) || answer !== null) return;
        say(`No evidence found. ${trace.reason}`);
        process.exitCode = EXIT.noEvidence;
      },
    );
}
