import { MasreadError } from "../errors.ts";
import { Sketch } from "../sketch/index.ts";
import type { Database } from "./database.ts";
import { openPayload } from "./fragment.ts";
import type { FragmentId, StreamId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { SketchPayload } from "./kinds.ts";

export type StreamDefinition = NonNullable<SketchPayload["definition"]>;

/** What is known of a stream without merging its sketches. */
export interface StreamHead {
  id: StreamId;
  name: string;
  /** None when only notes feed it. Several when replicas that were apart defined it differently. */
  definitions: StreamDefinition[];
}

export interface Stream extends StreamHead {
  /** In order of name. What belongs to no group is in "". */
  groups: Map<string, Sketch>;
}

/** The sketches that count: of streams that are not forgotten and, if a note carries them, of live notes. */
const COUNTING = `FROM sketches JOIN fragments ON fragments.id = fragment
  WHERE payload IS NOT NULL AND stream NOT IN (SELECT note FROM retractions)
  AND (tail IS NULL OR tail NOT IN (SELECT note FROM retractions))
  AND (sketches.note IS NULL OR EXISTS (SELECT 1 FROM notes WHERE notes.id = sketches.note AND live))`;

const SUBSETS = {
  all: "TRUE",
  /** What only forgetting the stream can take back. */
  settled: "sketches.note IS NULL AND tail IS NULL",
};

/** Stream names ignore case, and hold no colon, which separates a stream from a group. */
export function canonicalStreamName(name: string): string {
  const canonical = name.toWellFormed().normalize().trim().toLowerCase();
  if (/^[^:\p{Cc}]{1,200}$/u.test(canonical)) return canonical;
  throw new MasreadError("INVALID_INPUT", "A stream's name has 1 to 200 characters, and no colon or line break.");
}

/** Streams of sketches. A stream is the union of its fragments, so repeats and overlaps change nothing. */
export class Streams {
  readonly #db: Database;
  readonly #keys: Keys;

  constructor(db: Database, keys: Keys) {
    this.#db = db;
    this.#keys = keys;
  }

  /**
   * The ids that a name has had, and last the one that it has now. Forgetting a stream retracts its id, so whatever a
   * stale replica still writes under that id stays out of the next stream of the same name.
   */
  generations(name: string): StreamId[] {
    const ids: StreamId[] = [];
    do ids.push(this.#keys.name("stream", name, ids.length) as StreamId);
    while (this.#db.value("SELECT 1 FROM retractions WHERE note = ?", ids.at(-1)!));
    return ids;
  }

  idOf(name: string): StreamId {
    return this.generations(name).at(-1)!;
  }

  /** In order of name. */
  heads(): StreamHead[] {
    const ids = this.#db.values<StreamId>("SELECT DISTINCT stream FROM sketches");
    return ids.flatMap((id) => this.#head(id) ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  head(name: string): StreamHead | undefined {
    return this.#head(this.idOf(name));
  }

  merged(head: StreamHead, which: keyof typeof SUBSETS = "all"): Stream {
    const groups = new Map<string, Sketch>();
    const sql = `SELECT fragment ${COUNTING} AND stream = ? AND ${SUBSETS[which]}`;
    this.#db.read(() => {
      for (const fragment of this.#db.values<FragmentId>(sql, head.id)) {
        for (const [group, bytes] of this.#open(fragment).groups) {
          const sketch = Sketch.fromBytes(bytes);
          groups.set(group, groups.get(group)?.merge(sketch) ?? sketch);
        }
      }
    });
    return { ...head, groups: new Map([...groups].sort(([a], [b]) => (a < b ? -1 : 1))) };
  }

  /** The last lines that still count apart, each with where its input ended. */
  tails(name: string): { end: NonNullable<SketchPayload["end"]>; groups: Map<string, Sketch> }[] {
    const sql = `SELECT fragment ${COUNTING} AND stream = ? AND tail IS NOT NULL`;
    return this.#db.values<FragmentId>(sql, this.idOf(name)).flatMap((id) => {
      const { end, groups } = this.#open(id);
      return end ? [{ end, groups: new Map(groups.map(([group, bytes]) => [group, Sketch.fromBytes(bytes)])) }] : [];
    });
  }

  /** The sketches that a live note carries. */
  carriedBy(note: string): SketchPayload[] {
    return this.#db
      .values<FragmentId>(`SELECT fragment ${COUNTING} AND sketches.note = ?`, note)
      .map((id) => this.#open(id));
  }

  #head(id: StreamId): StreamHead | undefined {
    const sql = `SELECT min(fragment) ${COUNTING} AND stream = ? GROUP BY definition ORDER BY definition`;
    const samples = this.#db.values<FragmentId>(sql, id).map((fragment) => this.#open(fragment));
    return (
      samples[0] && { id, name: samples[0].name, definitions: samples.flatMap(({ definition }) => definition ?? []) }
    );
  }

  #open(fragment: FragmentId): SketchPayload {
    return openPayload(
      this.#db.value<Buffer>("SELECT payload FROM fragments WHERE id = ?", fragment)!,
      SketchPayload,
      this.#keys,
    );
  }
}
