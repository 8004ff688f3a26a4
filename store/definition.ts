import { MasreadError } from "../errors.ts";
import type { StreamDefinition, StreamHead } from "./streams.ts";

/** A definition as the options of `masread sketch`. Two count the same thing exactly when this text is the same. */
export function describeDefinition({ id, by, where, pattern, tz, foldCase }: StreamDefinition): string {
  const quoted = (text: string): string => (/^[\w:./+-]+$/.test(text) ? text : JSON.stringify(text));
  const options = [
    `--id ${quoted(id)}`,
    by !== undefined && `--by ${quoted(by)}`,
    ...where.map((condition) => `--where ${quoted(condition)}`),
    pattern !== undefined && `--pattern ${quoted(pattern)}`,
    tz !== "UTC" && `--tz ${quoted(tz)}`,
    foldCase && "--fold-case",
  ];
  return options.filter(Boolean).join(" ");
}

/** The union of sketches that count different things would be a wrong number that looks right. */
export function soleDefinition({ name, definitions }: StreamHead): StreamDefinition | undefined {
  if (definitions.length <= 1) return definitions[0];
  const clash = `Replicas gave the stream "${name}" different definitions: ${definitions.map(describeDefinition).join("; ")}.`;
  throw new MasreadError("CONFLICT", `${clash} Run \`masread forget --stream\`, and sketch the files again.`);
}
