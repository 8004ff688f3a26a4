import type { VNode } from "preact";
import type { NoteView } from "../../../../memory/index.ts";
import { Time } from "../parts.tsx";

export function NoteText({ note: { subject, text } }: { note: NoteView }): VNode {
  return (
    <span class="note-text" dir="auto">
      {subject && <strong>{subject} </strong>}
      {text ?? <em class="muted">Its text is not kept.</em>}
    </span>
  );
}

export function Byline({ note: { writer, at, scope, ref, file, line, conflicts } }: { note: NoteView }): VNode {
  const place = file && line ? `${file}:${line}` : file;
  return (
    <span class="byline">
      {writer && <span class="writer">{writer}</span>}
      <Time at={at} />
      {ref && ref !== file && <span>{ref}</span>}
      {place && <span>{place}</span>}
      {scope && <span class="chip">{scope}</span>}
      {conflicts.length > 0 && <span class="chip warn">Conflict</span>}
    </span>
  );
}
