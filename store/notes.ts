import { damaged, MasreadError, unlessDamaged } from "../errors.ts";
import type { Database } from "./database.ts";
import { conditionOf, labelTag } from "./filter.ts";
import type { Filter } from "./filter.ts";
import { openPayload } from "./fragment.ts";
import type { ContentId, FragmentId, NoteId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { NotePayload, REASONS } from "./kinds.ts";
import type { Card, NoteMeta, Reason } from "./kinds.ts";

/** What the set says of a note. `card` and `at` are absent once it is purged. */
export interface Note {
  id: NoteId;
  content: ContentId;
  generation: number;
  retracted?: Reason;
  at?: number;
  revision?: number;
  card?: Card;
}

export type LiveNote = Note & { at: number; revision: number; card: Card };

type Gists = Required<Pick<NoteMeta, "gist" | "scopedGist">>;

/** A block that the set names for a note. Its bytes may or may not be here. */
export interface NamedBlock {
  fragment: FragmentId;
  model: string;
  size: number;
}

export function openCard(id: NoteId, payload: Buffer, keys: Keys): Card | undefined {
  const opened = unlessDamaged(() => openPayload(payload, NotePayload, keys));
  if (opened) return opened.card;
  throw damaged(`Note ${id} is damaged.`);
}

/** Questions about notes, answered from the derived index. */
export class Notes {
  readonly #db: Database;
  readonly #keys: Keys;

  constructor(db: Database, keys: Keys) {
    this.#db = db;
    this.#keys = keys;
  }

  get(id: NoteId): Note | undefined {
    type Row = { content: ContentId; generation: number; at: number; revision: number; payload: Buffer | null };
    const row = this.#db.row<Row>(
      `SELECT content, generation, notes.at, revision, payload FROM notes
       LEFT JOIN note_fragments ON note = notes.id AND fragment = card
       LEFT JOIN fragments ON fragments.id = card WHERE notes.id = ?`,
      id,
    );
    if (!row) return undefined;
    const { content, generation, at, revision, payload } = row;
    const note = { id, content, generation, retracted: this.retraction(id) };
    return payload ? { ...note, at, revision, card: openCard(id, payload, this.#keys) } : note;
  }

  live(id: NoteId): LiveNote | undefined {
    const note = this.get(id);
    return note?.card && !note.retracted ? (note as LiveNote) : undefined;
  }

  /** For reads of many live notes, where a damaged one must not hold up the rest, nor go unmentioned. */
  readable(ids: NoteId[]): { notes: LiveNote[]; damaged: NoteId[] } {
    const notes = ids.map((id) => unlessDamaged(() => this.live(id)));
    return { notes: notes.filter((note) => note !== undefined), damaged: ids.filter((_, i) => !notes[i]) };
  }

  retraction(id: NoteId): Reason | undefined {
    const reason = this.#db.value<number>("SELECT reason FROM retractions WHERE note = ?", id);
    return reason === undefined ? undefined : REASONS[reason];
  }

  /** The one note, live or not, whose id starts with `prefix`. With `scope`, other notes are as if they were not there. */
  resolve(prefix: string, scope?: string): NoteId {
    const from = prefix.trim().toLowerCase();
    const sql = "SELECT id FROM notes WHERE id >= ? AND id < ? AND scope IS coalesce(?, scope) LIMIT 2";
    const values = [from, `${from}g`, labelTag(this.#keys, scope)];
    const [id, other] = /^[0-9a-f]+$/.test(from) ? this.#db.values<NoteId>(sql, ...values) : [];
    if (!id) throw new MasreadError("NOT_FOUND", `No note has an id that starts with "${prefix}".`);
    if (other) throw new MasreadError("NOT_FOUND", `Several ids start with "${prefix}". Give more of the id.`);
    return id;
  }

  /** Live notes, newest first. A negative limit is none. */
  list(filter: Filter, limit = -1, offset = 0): NoteId[] {
    const { sql, values } = conditionOf(filter, this.#keys);
    const page = "ORDER BY at DESC, id DESC LIMIT ? OFFSET ?";
    return this.#db.values(`SELECT id FROM notes WHERE ${sql} ${page}`, ...values, limit, offset);
  }

  count(filter: Filter = {}): number {
    const { sql, values } = conditionOf(filter, this.#keys);
    return this.#db.value<number>(`SELECT count(*) FROM notes WHERE ${sql}`, ...values)!;
  }

  /** Every generation of a note's content, newest first. */
  generations(id: NoteId): NoteId[] {
    const sql =
      "SELECT id FROM notes WHERE content = (SELECT content FROM notes WHERE id = ?) ORDER BY generation DESC";
    return this.#db.values(sql, id);
  }

  /** The note, and the other passages of the text that it was split from. */
  passages(id: NoteId): NoteId[] {
    const sql = "SELECT id FROM notes WHERE whole = (SELECT whole FROM notes WHERE id = ?) AND id <> ? ORDER BY at";
    return [id, ...this.#db.values<NoteId>(sql, id, id)];
  }

  /** Retracted notes with the same text and ref as this one, under whatever subject. */
  formerCopies(id: NoteId, reach: "its scope" | "any scope"): NoteId[] {
    const sql = `SELECT copy.id FROM notes AS own JOIN notes AS copy USING (gist)
      WHERE own.id = ? AND NOT copy.live AND (? OR copy.scope IS own.scope)`;
    return this.#db.values(sql, id, Number(reach === "any scope"));
  }

  /**
   * A note with this gist that a user took out, in this scope or from this origin. A purged note that does not record
   * its scope counts in all.
   */
  forgotten({ gist, scopedGist }: Gists, scope: string | undefined, origin: string): NoteId | undefined {
    const sql = `SELECT id FROM notes JOIN retractions ON note = id WHERE gist = ? AND reason > ? AND (
      coalesce(scoped_gist = ?, card IS NULL OR scope IS ?)
      OR EXISTS (SELECT 1 FROM origins WHERE origin = ? AND origins.note = id)) ORDER BY id`;
    return this.#db.value(sql, gist, REASONS.indexOf("replaced"), scopedGist, labelTag(this.#keys, scope), origin);
  }

  /** The newest generation of some content that is live. */
  holding(content: ContentId): LiveNote | undefined {
    const sql = "SELECT id FROM notes WHERE content = ? AND live ORDER BY generation DESC";
    const id = this.#db.value<NoteId>(sql, content);
    return id && this.live(id);
  }

  /** The newest generation of some content, live or not. */
  latest(content: ContentId): NoteId | undefined {
    return this.#db.value("SELECT id FROM notes WHERE content = ? ORDER BY generation DESC", content);
  }

  replaces(id: NoteId): NoteId[] {
    return this.#db.values("SELECT old FROM replacements WHERE new = ? ORDER BY old", id);
  }

  replacedBy(id: NoteId): NoteId[] {
    return this.#db.values("SELECT new FROM replacements WHERE old = ? ORDER BY new", id);
  }

  /** The other live notes that descend, by replacements, from a note that `id` descends from. */
  conflicts(id: NoteId, filter: Filter = {}): NoteId[] {
    const { sql, values } = conditionOf(filter, this.#keys);
    return this.#db.values(
      `WITH RECURSIVE
         ancestors (id) AS (SELECT ? UNION SELECT old FROM replacements JOIN ancestors ON new = id),
         kin (id) AS (SELECT id FROM ancestors UNION SELECT new FROM replacements JOIN kin ON old = id)
       SELECT id FROM kin CROSS JOIN notes USING (id) WHERE id <> ? AND ${sql} ORDER BY id`,
      id,
      id,
      ...values,
    );
  }

  namedBlocks(id: NoteId): NamedBlock[] {
    return this.#db.rows(
      `SELECT fragment, model, size FROM note_fragments
       WHERE note = ? AND block IS NOT NULL AND fragment NOT IN purged`,
      id,
    );
  }

  /** The name of the model that made a block, for messages. */
  modelName({ fragment }: NamedBlock): string | undefined {
    const payload = this.#db.value<Buffer>("SELECT payload FROM fragments WHERE id = ?", fragment);
    return payload && openPayload(payload, NotePayload, this.#keys).modelName;
  }
}
