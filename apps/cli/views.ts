/** How notes, ids and times are shown, wherever they appear. */
import { REPAIR_ADVICE } from "../../errors.ts";
import type { AddResult, NoteView } from "../../memory/index.ts";
import { EXIT, plural, say } from "./output.ts";

/** Enough to be unique among a million notes, all but certainly. */
const SHORT_ID = 12;

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID);
}

export function shortTime(iso: string): string {
  return iso.replace(/\.\d+Z$/, "Z");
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
    at && shortTime(at),
    writer && `by ${writer}`,
    scope && `in ${scope}`,
    placeOf(note),
    conflicts.length > 0 && `CONFLICT with ${conflicts.map(shortId).join(", ")}`,
  ];
  const body = [subject, text].filter(Boolean).join(": ");
  const shown = body.length > textLimit ? `${body.slice(0, textLimit).toWellFormed()}…` : body;
  return [facts.filter(Boolean).join("  "), ...(shown ? [indent(shown)] : [])];
}

export function reportDeferred({ deferred, deferredBecause }: Pick<AddResult, "deferred" | "deferredBecause">): void {
  if (deferred === 0) return;
  say(`Deferred ${plural(deferred, "block")}. ${deferredBecause}`);
  say("The notes are searchable now, and are encoded at first read or by `masread encode`.");
}
