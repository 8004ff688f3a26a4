import { messageOf } from "../../errors.ts";
import { inputError, readWholeText } from "../table/index.ts";

/** A small file of settings. JSON is YAML too. */
export async function readYaml(path: string, limit: number): Promise<unknown> {
  const text = await readWholeText(path, limit);
  const { parse } = await import("yaml");
  try {
    return parse(text.replace(/\r\n?/g, "\n"), { logLevel: "error" });
  } catch (cause) {
    throw inputError(path, undefined, messageOf(cause), cause);
  }
}

export async function toYaml(value: unknown): Promise<string> {
  return (await import("yaml")).stringify(value, { lineWidth: 0 });
}
