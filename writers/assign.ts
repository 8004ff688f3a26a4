import { isDeepStrictEqual } from "node:util";
import { MasreadError } from "../errors.ts";
import { apply } from "../state/index.ts";
import type { Assignment } from "../state/index.ts";
import type { Store } from "../store/index.ts";

export interface Assigning {
  assignments: Assignment[];
  /** Of the batches with one key, on any replica, one counts. */
  key?: string;
  writer?: string;
}

/** One assignment that cannot apply is a mistake to report. In a longer list, the others still count. */
function requireApplicable(store: Store, assignment: Assignment): void {
  const { values } = store.variables.current().state;
  const names = [assignment.name, "from" in assignment && assignment.from, "with" in assignment && assignment.with];
  const involved = names.flatMap((name) => (name && values.has(name) ? [[name, values.get(name)!] as const] : []));
  const reason = apply(new Map(involved), assignment);
  if (reason) throw new MasreadError("INVALID_INPUT", `Nothing was changed: ${reason}.`);
}

/** Stores the assignments as one fragment, after all that this replica has seen. A retry returns the first one's id. */
export function writeAssignments(
  store: Store,
  { assignments, key, writer }: Assigning,
): { id: string; repeated: boolean } {
  return store.db.write(() => {
    const fold = store.variables.current();
    const earlier = key === undefined ? [] : fold.withKey(key);
    const first = earlier.find((batch) =>
      isDeepStrictEqual(batch.assignments, JSON.parse(JSON.stringify(assignments))),
    );
    if (first) return { id: first.id, repeated: true };
    if (earlier.length > 0)
      throw new MasreadError("INVALID_INPUT", `The key "${key}" was already used for other assignments.`);
    if (assignments.length === 1) requireApplicable(store, assignments[0]!);
    const payload = { ...fold.stamp(), key, writer, at: Date.now(), assignments };
    return { id: store.write([{ meta: { kind: "assignments" }, payload }])[0]!, repeated: false };
  });
}
