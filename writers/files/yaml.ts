import { createReadStream } from "node:fs";
import { MasreadError, messageOf } from "../../errors.ts";
import { readWholeText } from "../table/index.ts";

/** A small file of settings. JSON is YAML too. */
export async function readYaml(path: string, limit: number): Promise<unknown> {
  const text = await readWholeText(createReadStream(path), path);
  if (Buffer.byteLength(text) > limit)
    throw new MasreadError("LIMIT_EXCEEDED", `${path} has more than ${limit} bytes.`);
  const { parse } = await import("yaml");
  try {
    return parse(text, { logLevel: "error" });
  } catch (cause) {
    throw new MasreadError("INVALID_INPUT", `${path}: ${messageOf(cause)}`, { cause });
  }
}

export async function toYaml(value: unknown): Promise<string> {
  return (await import("yaml")).stringify(value, { lineWidth: 0 });
}
