import type { VNode } from "preact";
import type { NoteView } from "../../../../memory/index.ts";
import { useOpenNote } from "./details.tsx";
import { Byline, NoteText } from "./note.tsx";

export function NoteList({ notes }: { notes: NoteView[] }): VNode {
  const open = useOpenNote();
  return (
    <ul class="card rows" aria-label="Notes">
      {notes.map((note) => (
        <li key={note.id}>
          <button class="row" onClick={() => open(note.id)}>
            <NoteText note={note} />
            <Byline note={note} />
          </button>
        </li>
      ))}
    </ul>
  );
}
