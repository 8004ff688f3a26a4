/** Results go to stdout. Everything else goes to stderr. */
import type { ErrorCode } from "../../errors.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, noEvidence: 3 } as const;

const USAGE_ERRORS: ErrorCode[] = ["INVALID_INPUT", "LIMIT_EXCEEDED", "NOT_FOUND"];

export function exitCodeOf(code: ErrorCode): number {
  return USAGE_ERRORS.includes(code) ? EXIT.usage : EXIT.failed;
}

/** Notes come from other writers. Their control characters are shown, never obeyed by the terminal. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

export function say(message: string): void {
  process.stderr.write(`${harmless(message)}\n`);
}

export function print(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${harmless(line)}\n`);
}

export function show<Result>(result: Result, json: boolean | undefined, render: (result: Result) => string[]): void {
  if (json) process.stdout.write(`${JSON.stringify(result, undefined, 2)}\n`);
  else for (const line of render(result)) print(line);
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
