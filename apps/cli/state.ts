import { Option } from "commander";
import type { Command } from "commander";
import type { ApplyOptions, AssignOptions, AssignResult, HistoryResult, Values } from "../../memory/index.ts";
import { ASSIGNMENT_FORMATS } from "../../writers/index.ts";
import { decimalOption, examples } from "./options.ts";
import { plural, say } from "./output.ts";
import { run } from "./run.ts";
import { fileOrStdin } from "./values.ts";
import { shortId, shortTime } from "./views.ts";

const FAILURES_SHOWN = 10;

const ASSIGNMENTS = [
  ["set", "<value>", "give a variable a number or a text", "masread state set budget 400"],
  [
    "add",
    "<amount>",
    "add to a variable; adds on different replicas all count",
    "masread state add budget -25.50 --key order-17",
  ],
  ["copy", "<from>", "give the first variable the value of the second", "masread state copy last_budget budget"],
  ["swap", "<other>", "exchange two variables' values", "masread state swap primary standby"],
] as const;

function renderValues({ values }: Values): string[] {
  return Object.entries(values).map(([name, value]) => `${name} = ${value}`);
}

function renderHistory({ steps }: HistoryResult): string[] {
  return steps.map(({ id, at, writer, assignment, value, failed, repeatOf, lostTo }) => {
    const fate = failed
      ? `could not apply: ${failed}`
      : repeatOf
        ? `a retry of ${shortId(repeatOf)}, not counted`
        : `-> ${value}`;
    const lost = lostTo && `(lost to the concurrent ${shortId(lostTo)})`;
    return [shortId(id), shortTime(at), writer && `by ${writer}`, assignment, fate, lost].filter(Boolean).join("  ");
  });
}

function report({ repeated, failures }: AssignResult): void {
  if (repeated) return say("This was applied before, so nothing changed.");
  if (failures.length > 0) say(`${plural(failures.length, "step")} could not apply:`);
  for (const { step, assignment, reason } of failures.slice(0, FAILURES_SHOWN))
    say(`  step ${step}, ${assignment}: ${reason}`);
}

export function registerState(program: Command): void {
  const state = program
    .command("state")
    .description("values that change, folded in code in one order on all replicas")
    .addHelpText("after", examples("masread state set budget 400", "masread state get budget"));
  const writing = (name: string): Command =>
    state
      .command(name)
      .option("--key <key>", "an idempotency key: calls with the same key count once")
      .option("--writer <name>", "who assigned it");

  for (const [name, argument, description, example] of ASSIGNMENTS) {
    writing(name)
      .description(description)
      .argument("<name>")
      .argument(argument)
      .addHelpText("after", examples(example))
      .action(async (variable: string, operand: string, options: AssignOptions, command: Command) => {
        report(await run(command, (memory) => memory.state[name](variable, operand, options), renderValues));
      });
  }

  writing("apply")
    .description("apply a file of assignments, once")
    .argument("<file>", "lines such as x = x + 5, JSON Lines, or a CSV of cell edits; - for standard input")
    .addOption(new Option("--again", "apply it although the same text was applied before").conflicts("key"))
    .addOption(new Option("--format <format>", "if the name and first line do not say").choices(ASSIGNMENT_FORMATS))
    .addOption(decimalOption())
    .addHelpText("after", examples("masread state apply edits.csv"))
    .action(async (file: string, options: ApplyOptions, command: Command) => {
      const render = ({ repeated, assignments, values }: AssignResult): string[] =>
        repeated
          ? []
          : [`Applied ${plural(assignments, "assignment")} to ${plural(Object.keys(values).length, "variable")}.`];
      const result = await run(command, (memory) => memory.state.apply(fileOrStdin(file), options), render);
      report(result);
      if (result.repeated && !options.key) say("Use --again to apply the same text once more.");
    });

  state
    .command("get")
    .description("show one variable's value, or all")
    .argument("[name]")
    .addHelpText("after", examples("masread state get budget"))
    .action(async (name: string | undefined, _: object, command: Command) => {
      const bare = ({ values }: Values): string[] => Object.values(values).map(String);
      await run(command, (memory) => memory.state.get(name), name === undefined ? renderValues : bare);
    });

  state
    .command("history")
    .description("show each step that assigned to a variable, also those that lost or could not apply")
    .argument("<name>")
    .addHelpText("after", examples("masread state history budget"))
    .action(async (name: string, _: object, command: Command) => {
      await run(command, (memory) => memory.state.history(name), renderHistory);
    });
}
