import { createReadStream } from "node:fs";
import { type Bytes, unreadable } from "./text.ts";

/** A path, or a stream such as stdin. */
export type Input = string | Bytes;

export function nameOf(input: Input): string {
  return typeof input === "string" ? input : "stdin";
}

export async function* bytesOf(input: Input): AsyncGenerator<Uint8Array> {
  try {
    const chunks: Bytes = typeof input === "string" ? createReadStream(input) : input;
    for await (const chunk of chunks) yield typeof chunk === "string" ? Buffer.from(chunk) : chunk;
  } catch (error) {
    throw unreadable(nameOf(input), error);
  }
}
