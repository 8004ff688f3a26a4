import type { Command } from "commander";
import type { DoctorResult } from "../../memory/index.ts";
import { examples, withModel } from "./options.ts";
import { EXIT } from "./output.ts";
import { run } from "./run.ts";

function renderChecks({ checks }: DoctorResult): string[] {
  return checks.map(
    ({ name, status, message }) =>
      `${(status === "ok" ? status : status.toUpperCase()).padEnd(8)} ${name.padEnd(10)} ${message}`,
  );
}

export function registerDoctor(program: Command): void {
  withModel(program.command("doctor"))
    .description("check the install, the folders, the memory and the network, and say how to mend what fails")
    .addHelpText("after", examples("masread doctor", "masread doctor --model smollm2-360m --json"))
    .action(async (_: object, command: Command) => {
      const { ok } = await run(command, (memory, watch) => memory.doctor(watch), renderChecks);
      if (!ok) process.exitCode = EXIT.failed;
    });
}
