import { codeOf, MasreadError, messageOf } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import type { OnBadLine } from "./row.ts";

/** A file's or a pipe's content. */
export type Bytes = AsyncIterable<Uint8Array | string>;

/** Names the place of a fault in a user's file. */
export function inputError(name: string, line: number | undefined, problem: string, cause?: unknown): MasreadError {
  return new MasreadError("INVALID_INPUT", `${place(name, line)}: ${problem}`, { cause });
}

export function refuseLine(name: string): OnBadLine {
  return (line, problem) => {
    throw inputError(name, line, problem);
  };
}

export function tooLong(name: string, line?: number): MasreadError {
  const what = line === undefined ? "the text" : "the row";
  const limit = `${LIMITS.textBytes / 2 ** 20} MiB`;
  return new MasreadError("LIMIT_EXCEEDED", `${place(name, line)}: ${what} is longer than ${limit}. Split it up.`);
}

function place(name: string, line: number | undefined): string {
  return line === undefined ? name : `${name}, line ${line}`;
}

/** Says why the operating system could not read a path. */
export function unreadable(name: string, cause: unknown): MasreadError {
  const code = codeOf(cause) ?? "";
  if (["ENOENT", "ENOTDIR"].includes(code)) return inputError(name, undefined, "no such file or folder.", cause);
  if (code === "EISDIR") return inputError(name, undefined, "this is a folder. Name the files in it.", cause);
  if (["EACCES", "EPERM"].includes(code)) return inputError(name, undefined, "no permission to read it.", cause);
  return new MasreadError("FAILED", `${name}: ${messageOf(cause)}`, { cause });
}

/** UTF-8 to text, without a byte-order mark. A file that is still being written may be cut inside a character. */
export async function* decodeText(bytes: Bytes, name: string, mayBeCut = false): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const notText = (sign: string): MasreadError =>
    inputError(name, undefined, `not UTF-8 text (${sign}). Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".`);
  try {
    for await (const chunk of bytes) {
      const text = typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
      if (text.includes("\0")) throw notText("it holds NUL bytes, as binary and UTF-16 files do");
      yield text;
    }
    if (!mayBeCut) decoder.decode();
  } catch (error) {
    if (error instanceof MasreadError) throw error;
    throw codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA"
      ? notText("it is binary, or in another encoding")
      : unreadable(name, error);
  }
}

export async function readWholeText(bytes: Bytes, name: string): Promise<string> {
  let text = "";
  let size = 0;
  for await (const chunk of decodeText(bytes, name)) {
    size += Buffer.byteLength(chunk);
    if (size > LIMITS.textBytes) throw tooLong(name);
    text += chunk;
  }
  return text;
}
