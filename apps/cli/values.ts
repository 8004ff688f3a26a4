/** From the text of an argument to the value that the library takes. */
import { InvalidArgumentError } from "commander";
import { homedir } from "node:os";

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

export function portNumber(text: string): number {
  if (wholeNumber(text) > 65_535) throw new InvalidArgumentError("Give a port up to 65535.");
  return Number(text);
}

export function byteCount(text: string): number {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?) ?([kmgt]|(?=b))b?$/i.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("Give a size with its unit, such as 500MB or 20GB.");
  return Math.round(Number(amount) * 1000 ** ["", "k", "m", "g", "t"].indexOf(prefix!.toLowerCase()));
}

/** In milliseconds. */
export function duration(text: string): number {
  const units: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h)$/i.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError("Give a time with its unit, such as 30s, 10m or 2h.");
  return Math.round(Number(amount) * units[unit!.toLowerCase()]!);
}

/** Windows' shells and the settings of an MCP client leave `~` as it is, and a folder of that name is never what is meant. */
export function folderPath(text: string): string {
  return text.replace(/^~(?=[\\/]|$)/, () => homedir());
}

/** For an option that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function fileOrStdin(path: string): string | AsyncIterable<Uint8Array> {
  return path === "-" ? process.stdin : path;
}
