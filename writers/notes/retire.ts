import type { NoteId, Store } from "../../store/index.ts";

interface Retiring {
  dryRun?: boolean;
  /** A note goes even if another origin still gives it. */
  everywhere?: boolean;
}

/** Retracts the notes that each origin gave earlier and that are not among its holdings now. Returns them. */
export function retire(store: Store, holdings: Map<string, Set<NoteId>>, retiring: Retiring): NoteId[] {
  const { db, notes, origins } = store;
  const { dryRun, everywhere } = retiring;
  return db[dryRun ? "read" : "write"](() => {
    const gone: NoteId[] = [];
    for (const [origin, held] of holdings) {
      for (const id of origins.notesFrom(origin).filter((taken) => !held.has(taken))) {
        const all = origins.of(id);
        const leaving = everywhere ? all : [origin];
        if (leaving.length === all.length && !notes.retraction(id)) gone.push(id);
        if (!dryRun) for (const from of leaving) origins.remove(from, id);
      }
    }
    if (!dryRun) store.retract(gone, "replaced");
    return gone;
  });
}
