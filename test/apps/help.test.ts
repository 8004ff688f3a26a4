import type { Command } from "commander";
import { expect, test } from "vitest";
import { program } from "../../apps/cli/program.ts";

const withChildren = (command: Command): Command[] => [command, ...command.commands.flatMap(withChildren)];
const pathOf = (command: Command): string => (command.parent ? `${pathOf(command.parent)} ` : "") + command.name();
const commands = withChildren(program);

function examplesOf(command: Command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return /\nExamples?:\n(.*)/s.exec(help)?.[1]!.trim().split("\n") ?? [];
}

/** The arguments that a shell would pass to masread. */
function argumentsOf(line: string) {
  const words = /masread ([^<|]*)/.exec(line)![1]!.match(/"[^"]*"|'[^']*'|\S+/g)!;
  return words.map((word) => word.replace(/^(["'])(.*)\1$/, "$2"));
}

test.each(commands.map((command) => [pathOf(command), command] as const))(
  "%s --help has examples, which the command accepts",
  async (path, command) => {
    const examples = examplesOf(command);
    expect(examples).not.toEqual([]);
    for (const example of examples) {
      let reached = "";
      for (const leaf of commands.filter((each) => each.commands.length === 0))
        leaf.action(() => void (reached = pathOf(leaf)));
      await program.parseAsync(argumentsOf(example), { from: "user" });
      expect(reached.slice(0, path.length)).toBe(path);
    }
  },
);
