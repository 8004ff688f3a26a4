/** Turns the events of series into findings: short notes whose times and values are in their blocks, never in tags. */
import { ANY_KIND, DESCRIPTORS, findingText } from "../store/index.ts";
import type { NoteId } from "../store/index.ts";
import { fileNameOf } from "./notes/import.ts";
import { tidy } from "./notes/note.ts";
import type { NewNote } from "./notes/note.ts";
import { retire } from "./notes/retire.ts";
import { writeNotes } from "./notes/write.ts";
import type { Writing } from "./notes/write.ts";
import { senseInputs } from "./series/index.ts";
import type { Reading, SenseOptions, SeriesEvent } from "./series/index.ts";
import type { Input } from "./table/index.ts";

export interface Sensing extends SenseOptions, Pick<NewNote, "scope" | "writer"> {
  /** The folder that files are named from. */
  root: string;
  /** Told of each finding once it is durable, unless it was forgotten here. */
  onFinding: (event: SeriesEvent, id: NoteId) => void;
}

function noteOf(event: SeriesEvent, { scope, writer }: Sensing): NewNote {
  const { series, kind, time } = event;
  const routeBy = `${series}, ${DESCRIPTORS[kind]}, ${ANY_KIND}`;
  return tidy({
    text: findingText(event),
    subject: series,
    ref: `finding:${series}`,
    routeBy,
    at: time,
    scope,
    writer,
    finding: kind,
  });
}

/**
 * An event that is sensed again replaces its earlier finding, if that differs. A finding that the same file, grown
 * or corrected, no longer shows is retracted.
 */
export async function writeFindings(input: Input, sensing: Sensing, writing: Writing): Promise<number> {
  const { store } = writing;
  // Named only once it has been read, so that a missing file gets the reader's message.
  const nameFile = (): string | undefined => (typeof input === "string" ? fileNameOf(input, sensing.root) : undefined);
  const found = new Set<NoteId>();
  const taken: { series: string; id: NoteId }[] = [];
  let reading: Reading | undefined;
  let retracted = 0;
  const keepOnly = (origin: string, kept: Set<NoteId>): void => {
    retracted += retire(store, new Map([[origin, kept]]), { everywhere: true }).length;
  };
  const onRead = (read: Reading): void => {
    reading = read;
    sensing.onRead?.(read);
  };

  for await (const event of senseInputs([input], { ...sensing, onRead })) {
    const file = nameFile();
    const origin = store.keys.name("event", file, sensing.scope, event.series, event.start);
    await writeNotes([{ ...noteOf(event, sensing), file, origin }], {
      ...writing,
      onNote: (note, id, outcome) => {
        found.add(id);
        taken.push({ series: event.series, id });
        keepOnly(origin, new Set([id]));
        writing.onNote(note, id, outcome);
        if (outcome !== "skipped") sensing.onFinding(event, id);
      },
    });
  }

  const file = nameFile();
  // A rotated file has the same name and another first time, and says nothing of what its forerunner held.
  // In another zone that time is still spelt the same, and in another spelling it is still the same instant.
  for (const { name, first } of file === undefined ? [] : (reading?.series ?? [])) {
    for (const start of [first, reading?.start]) {
      const origin = store.keys.name("events", file, sensing.scope, name, start);
      keepOnly(origin, found);
      for (const { series, id } of taken) if (series === name) store.origins.add(origin, id);
    }
  }
  return retracted;
}
