import { codeOf, type MasreadError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { inputError, pastLimit } from "./faults.ts";
import { type ByteOptions, bytesOf, nameOf, type Source } from "./input.ts";

/** UTF-8 to text, without a byte-order mark. A log that is still being written may be cut inside a character. */
export async function* decodeText(source: Source, options?: ByteOptions, mayBeCut = false): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const fix = 'Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".';
  const notText = (sign: string): MasreadError =>
    inputError(nameOf(source), undefined, `not UTF-8 text (${sign}). ${fix}`);
  try {
    for await (const chunk of bytesOf(source, options)) {
      const text = decoder.decode(chunk, { stream: true });
      if (text.includes("\0")) throw notText("it holds NUL bytes, as binary and UTF-16 files do");
      yield text;
    }
    if (!mayBeCut) decoder.decode();
  } catch (error) {
    if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw notText("it is binary, or in another encoding");
  }
}

export async function readWholeText(source: Source, limit: number = LIMITS.textBytes): Promise<string> {
  let size = 0;
  const onBytes = ({ length }: Uint8Array): void => {
    if ((size += length) > limit) throw pastLimit(nameOf(source), undefined, limit, "MiB of text. Split it up.");
  };
  let text = "";
  for await (const chunk of decodeText(source, { onBytes })) text += chunk;
  return text;
}
