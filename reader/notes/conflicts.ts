import type { Filter, LiveNote } from "../../store/index.ts";
import type { ReaderParts, Reads, Reply } from "../reads.ts";

export interface Heard {
  answer: string;
  sources: LiveNote[];
  /** When a source is one of several concurrent replacements: what each of them says. */
  conflict?: { note: LiveNote; answer: string | null }[];
}

/** No conflict is settled silently: each concurrent replacement of a source is read in its place, and all answers are given. */
export async function hearRivals({ store }: ReaderParts, reads: Reads, reply: Reply, filter: Filter): Promise<Heard> {
  const { step, notes } = reply;
  const conflict: NonNullable<Heard["conflict"]> = [];
  for (const note of notes) {
    const rivals = store.notes.conflicts(note.id, filter).flatMap((id) => store.notes.live(id) ?? []);
    if (rivals.length === 0 || conflict.some((side) => side.note.id === note.id)) continue;
    conflict.push({ note, answer: step.text });
    const others = notes.filter((other) => other !== note && !rivals.some(({ id }) => id === other.id));
    const given: string[] = [];
    for (const other of others) given.push((await reads.restate(other)).text);
    for (const rival of rivals) {
      const heard = (await reads.judged([rival], { given: given.join("\n"), behind: others })).step;
      conflict.push({ note: rival, answer: heard.rejected ? null : heard.text });
    }
  }
  if (conflict.length === 0) return { answer: step.text, sources: notes };
  const sources = new Map([...notes, ...conflict.map(({ note }) => note)].map((note) => [note.id, note]));
  const answers = new Set(conflict.flatMap(({ answer }) => answer ?? []));
  return { answer: [...answers].join(" or "), sources: [...sources.values()], conflict };
}
