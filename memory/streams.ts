import { Sketch } from "../sketch/index.ts";
import type { Readout } from "../sketch/index.ts";
import { describeDefinition } from "../store/index.ts";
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
