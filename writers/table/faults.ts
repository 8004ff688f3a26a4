import { codeOf, type ErrorCode, MasreadError, messageOf } from "../../errors.ts";

/** An error whose message starts with its place in a user's file. */
class PlacedError extends MasreadError {
  constructor(code: ErrorCode, name: string, line: number | undefined, problem: string, cause?: unknown) {
    super(code, `${name}${line === undefined ? "" : `, line ${line}`}: ${problem}`, { cause });
  }
}

/** A fault in a cell or a statement. Whoever knows where that is passes it through `placed`. */
export function invalid(problem: string): MasreadError {
  return new MasreadError("INVALID_INPUT", problem);
}

export function placed(error: unknown, name: string, line: number | undefined): unknown {
  if (!(error instanceof MasreadError) || error instanceof PlacedError) return error;
  return new PlacedError(error.code, name, line, error.message, error);
}

export function inputError(name: string, line: number | undefined, problem: string, cause?: unknown): MasreadError {
  return new PlacedError("INVALID_INPUT", name, line, problem, cause);
}

/** `what` follows the limit's number, and ends with the way out. */
export function pastLimit(name: string, line: number | undefined, limit: number, what: string): MasreadError {
  const amount = what.startsWith("MiB") ? limit / 2 ** 20 : limit.toLocaleString("en");
  return new PlacedError("LIMIT_EXCEEDED", name, line, `more than ${amount} ${what}`);
}

/** Says why a path or a stream could not be read. */
export function unreadable(name: string, cause: unknown): MasreadError {
  if (cause instanceof MasreadError) return cause;
  const code = codeOf(cause) ?? "";
  const refuse = (problem: string): MasreadError => inputError(name, undefined, problem, cause);
  if (["ENOENT", "ENOTDIR"].includes(code)) return refuse("no such file or folder.");
  if (code === "EISDIR") return refuse("this is a folder. Name the files in it.");
  if (["EACCES", "EPERM"].includes(code)) return refuse("no permission to read it.");
  if (code.startsWith("Z_")) return refuse("the gzip file is damaged or cut short. Wait until it is whole.");
  return new PlacedError("FAILED", name, undefined, messageOf(cause), cause);
}
