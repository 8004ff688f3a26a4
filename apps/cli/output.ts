/** Results go to stdout. Everything else goes to stderr. */
import { REPAIR_ADVICE } from "../../errors.ts";
import type { ErrorCode } from "../../errors.ts";
import type { NoteView } from "../../memory/index.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, noEvidence: 3 } as const;

const USAGE_ERRORS: ErrorCode[] = ["INVALID_INPUT", "LIMIT_EXCEEDED", "NOT_FOUND"];

/** Enough to be unique among a million notes, all but certainly. */
const SHORT_ID = 12;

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

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID);
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Returns whether a read left out damaged notes, which makes the command fail after it has shown the rest. */
export function reportDamaged(ids: string[] = []): boolean {
  if (ids.length === 0) return false;
  say(`Left out ${plural(ids.length, "damaged note")}: ${ids.map(shortId).join(", ")}. ${REPAIR_ADVICE}`);
  process.exitCode = EXIT.failed;
  return true;
}

export function indent(text: string): string {
  return text.replace(/^/gm, "    ");
}

/** Where a note came from: its file and line, and its ref. */
export function placeOf({ ref, file, line }: Partial<Pick<NoteView, "ref" | "file" | "line">>): string {
  const position = file && line ? `${file}:${line}` : file;
  return ref && ref !== file ? (position ? `${ref} (${position})` : ref) : (position ?? "");
}

/** One line about a note, and its text below. */
export function renderNote(note: NoteView, textLimit = Infinity): string[] {
  const { id, at, subject, text, scope, writer, conflicts } = note;
  const facts = [
    shortId(id),
    at?.replace(/\.\d+Z$/, "Z"),
    writer && `by ${writer}`,
    scope && `in ${scope}`,
    placeOf(note),
    conflicts.length > 0 && `CONFLICT with ${conflicts.map(shortId).join(", ")}`,
  ];
  const body = [subject, text].filter(Boolean).join(": ");
  const shown = body.length > textLimit ? `${body.slice(0, textLimit).toWellFormed()}…` : body;
  return [facts.filter(Boolean).join("  "), ...(shown ? [indent(shown)] : [])];
}
