/** The help and the options that several commands share. */
import { Option } from "commander";
import type { Command } from "commander";
import { DATE_ORDERS, DECIMAL_MARKS, DETECTORS } from "../../writers/index.ts";
import { collect } from "./values.ts";

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export function withFilters(command: Command): Command {
  return command
    .option("--scope <name>", "only notes in exactly this scope")
    .option("--writer <name>", "only notes by this writer")
    .option("--since <time>", 'only notes from this time on, such as 2025-03-01 or "2 hours ago"')
    .option("--until <time>", "only notes up to this time");
}

export function withModel(command: Command): Command {
  return command.option("--model <model>", "use this model instead of the store's; a new store keeps it");
}

export function withEncoding(command: Command): Command {
  return command
    .addOption(new Option("--encode", "make the blocks now, however large the input").conflicts("defer"))
    .option("--defer", "make the blocks later, at first read or by `encode`");
}

export function noBlocksOption(): Option {
  return new Option("--no-blocks", "move only the notes; blocks are fetched or made when they are read");
}

export function insecureOption(): Option {
  return new Option("--insecure", "allow plain HTTP to another machine");
}

export function dateOrderOption(): Option {
  return new Option("--date-order <order>", "how to read 01/02/2024, if no other date shows it").choices(DATE_ORDERS);
}

export function decimalOption(): Option {
  return new Option("--decimal <mark>", "how to read 1,234 and 1.234, if no other number shows it").choices(
    DECIMAL_MARKS,
  );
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
