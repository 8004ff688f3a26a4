/** Turns sketches into fragments of a stream. */
import { MasreadError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { Sketch } from "../sketch/index.ts";
import { describeDefinition } from "../store/index.ts";
import type { Draft, NoteId, Store, StreamDefinition } from "../store/index.ts";
import type { End } from "./logs/ends.ts";
import { canonicalIdentity } from "./logs/identity.ts";
import type { Sketched } from "./logs/index.ts";

type Group = [name: string, sketch: Buffer];

/** Throws unless the stream is new, or counts the same thing. */
export function requireDefinition(store: Store, name: string, definition: StreamDefinition): void {
  const definitions = store.streams.head(name)?.definitions;
  if (definitions?.length === 0 && definition.foldCase) {
    throw new MasreadError(
      "INVALID_INPUT",
      `Notes gave the stream "${name}" identities with their letter case, so it cannot fold case now.`,
    );
  }
  const other = definitions?.find((held) => describeDefinition(held) !== describeDefinition(definition));
  if (!other) return;
  const clash = `The stream "${name}" counts ${describeDefinition(other)}, and this is ${describeDefinition(definition)}.`;
  throw new MasreadError(
    "INVALID_INPUT",
    `${clash} Use another name, or start again with \`masread forget --stream\`.`,
  );
}

function* inParts(groups: Group[]): Generator<Group[]> {
  let part: Group[] = [];
  let bytes = 0;
  for (const group of groups) {
    part.push(group);
    if ((bytes += Buffer.byteLength(group[0]) + group[1].length) < LIMITS.payloadBytes / 4) continue;
    yield part;
    [part, bytes] = [[], 0];
  }
  if (part.length > 0) yield part;
}

const toGroup = ([name, sketch]: [string, Sketch]): Group => [name, Buffer.from(sketch.toBytes())];

/** The groups that would change the stream. */
function freshIn(groups: Map<string, Sketch>, held: Map<string, Sketch> | undefined): Group[] {
  const changes = ([group, sketch]: [string, Sketch]): boolean => {
    const before = held?.get(group);
    return !before || Buffer.compare(before.toBytes(), Sketch.union([before, sketch]).toBytes()) !== 0;
  };
  return [...groups].filter(changes).map(toGroup);
}

/** Stores what a pass tells the stream that is new. Returns whether there was anything. */
export function writeSketches(
  store: Store,
  name: string,
  definition: StreamDefinition,
  { groups, tails = [], passed = [] }: Pick<Sketched, "groups"> & Partial<Sketched>,
): boolean {
  const { keys, streams } = store;
  return store.db.write(() => {
    requireDefinition(store, name, definition);
    const head = streams.head(name);
    const stream = streams.idOf(name);
    const meta = {
      kind: "sketch" as const,
      stream,
      definition: keys.name("definition", describeDefinition(definition)),
    };
    const fresh = freshIn(groups, head && streams.merged(head, "settled").groups);
    // A pass that matched nothing still defines the stream, which then counts 0.
    const parts = fresh.length === 0 && !head?.definitions.length ? [[]] : [...inParts(fresh)];
    const drafts: Draft[] = parts.map((part) => ({ meta, payload: { name, definition, groups: part } }));

    const tailOf = ({ size, hash }: End): string => keys.name("tail", stream, size, hash);
    const known = new Set(streams.tails(name).map(({ end }) => tailOf(end)));
    for (const { end, groups: own } of tails.filter(
      (tail) => !known.has(tailOf(tail.end)) && !store.notes.retraction(tailOf(tail.end) as NoteId),
    )) {
      drafts.push({
        meta: { ...meta, tail: tailOf(end) },
        payload: { name, definition, groups: [...own].map(toGroup), end },
      });
    }
    store.write(drafts);
    store.retract(passed.map(tailOf), "replaced");
    return drafts.length + passed.length > 0;
  });
}

/** One stream's identities, as the sketch that a note carries. They follow the stream's rule on letter case. */
export function sketchIdentities(store: Store | undefined, name: string, identities: string[]): Sketch {
  const foldCase = store?.streams.head(name)?.definitions.some((definition) => definition.foldCase);
  const sketch = new Sketch();
  for (const identity of identities) sketch.add(canonicalIdentity(identity, foldCase));
  return sketch;
}

/** A sketch that counts only while its note is live. There is no draft if the note already carries it. */
export function carriedSketch(store: Store, note: NoteId, name: string, sketch: Sketch): Draft[] {
  const bytes = Buffer.from(sketch.toBytes());
  if (store.streams.carriedBy(note).some((held) => held.name === name && held.groups[0]?.[1].equals(bytes))) return [];
  return [
    { meta: { kind: "sketch", stream: store.streams.idOf(name), note }, payload: { name, groups: [["", bytes]] } },
  ];
}
