import { MasreadError } from "../errors.ts";
import { Sketch } from "../sketch/index.ts";
import type { Readout } from "../sketch/index.ts";
import { canonicalStreamName, describeDefinition } from "../store/index.ts";
import type { Store } from "../store/index.ts";
import { figuresOf } from "./counts.ts";
import type { OverlapFigures } from "./counts.ts";

/** Pairs grow with the square, so only the largest streams are compared. */
const COMPARED = 12;

export interface StreamsResult {
  /** In order of name. A stream whose definitions are in conflict has no count. */
  streams: { name: string; definitions: string[]; groups: number; count: Readout | null }[];
  /** Each pair of the twelve largest streams, once. */
  overlaps: (OverlapFigures & { first: string; second: string })[];
}

export function streams(store: Store): StreamsResult {
  const all = store.db.read(() =>
    store.streams.heads().map((head) => {
      const groups = head.definitions.length > 1 ? undefined : store.streams.merged(head).groups;
      const union = groups && Sketch.union(groups.values());
      const { name, definitions } = head;
      const named = [...(groups?.keys() ?? [])].filter(Boolean).length;
      return {
        name,
        definitions: definitions.map(describeDefinition),
        groups: named,
        count: union?.count() ?? null,
        union,
      };
    }),
  );
  const largest = all
    .filter(({ count }) => count)
    .sort((a, b) => b.count!.distinct - a.count!.distinct)
    .slice(0, COMPARED);
  const overlaps = largest.flatMap((first, i) =>
    largest
      .slice(i + 1)
      .map((second) => ({ first: first.name, second: second.name, ...figuresOf([first.union!, second.union!]) })),
  );
  return { streams: all.map(({ union: _, ...stream }) => stream), overlaps };
}

/** Each stream with what it counts. */
export function listStreams(store: Store): { name: string; definitions: string[] }[] {
  return store.streams
    .heads()
    .map(({ name, definitions }) => ({ name, definitions: definitions.map(describeDefinition) }));
}

/** A purge also takes what earlier streams of that name left behind. */
export function forgetStream(store: Store, stream: string, purge: boolean): string[] {
  const name = canonicalStreamName(stream);
  const generations = store.streams.generations(name);
  const ids = store.streams.head(name) ? generations : generations.slice(0, -1);
  if (ids.length === 0) throw new MasreadError("NOT_FOUND", `There is no stream "${stream}".`);
  if (purge) store.purge(ids);
  else if (ids === generations) store.retract(ids.slice(-1), "forgotten");
  return purge ? ids : ids.slice(-1);
}
