import { unlessDamaged } from "../errors.ts";
import type { Blocks } from "./blocks.ts";
import type { Database } from "./database.ts";
import { labelTag } from "./filter.ts";
import { openFragment, openPayload } from "./fragment.ts";
import type { OpenFragment } from "./fragment.ts";
import type { FragmentId, NoteId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import { NotePayload, REASONS } from "./kinds.ts";
import type { Card, NoteMeta, Reason, SketchMeta } from "./kinds.ts";
import { PostingsWriter } from "./postings.ts";
import type { FragmentSet } from "./set.ts";
import { vectorOf } from "./vectors.ts";
import type { Vectors } from "./vectors.ts";

interface Parts {
  db: Database;
  keys: Keys;
  fragments: FragmentSet;
  blocks: Blocks;
  vectors: Vectors;
}

/**
 * One transaction's update of the derived index. `apply` records facts that only accumulate, and `finish` works out
 * each touched note from all facts on record. So the index depends on the set, and never on the order of arrival.
 */
export class Derivation {
  readonly #parts: Parts;
  readonly #touched = new Set<string>();
  readonly #purged: FragmentId[] = [];
  readonly #vectors = new Map<number, Int8Array | undefined>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  apply(fragment: OpenFragment): void {
    const { meta, names } = fragment;
    if (meta?.kind === "note") this.#addPart(fragment, meta);
    if (meta?.kind === "retraction") for (const note of meta.notes) this.#retract(note, meta.reason);
    if (meta?.kind === "sketch") this.#addSketch(fragment.id, meta);
    if (meta?.kind === "assignments") this.#addAssignments(fragment.id);
    for (const id of names.purges) this.#purge(id);
  }

  /** Returns the touched notes and streams that are purged. */
  finish(): string[] {
    const { db, fragments, vectors } = this.#parts;
    const postings = new PostingsWriter(db);
    const purged = [...this.#touched].filter((note) => this.#settle(note, postings) === "purged");
    postings.flush();
    vectors.update(this.#vectors);
    // Payloads go last, since a note's postings are found through its sidecar.
    for (const id of this.#purged) fragments.dropPayload(id);
    return purged;
  }

  #addPart({ id, names }: OpenFragment, meta: NoteMeta): void {
    const { db } = this.#parts;
    const { note, content, generation, at = null, revision = 0, model = null, replaces = [] } = meta;
    const { hash = null, size = null } = names.block ?? {};
    const sql = `INSERT INTO notes (id, content, generation, gist, scoped_gist) VALUES (?, ?, ?, ?, ?) ON CONFLICT
      DO UPDATE SET gist = coalesce(gist, excluded.gist), scoped_gist = coalesce(scoped_gist, excluded.scoped_gist)`;
    db.run(sql, note, content, generation, meta.gist ?? null, meta.scopedGist ?? null);
    db.run("REPLACE INTO note_fragments VALUES (?, ?, ?, ?, ?, ?, ?)", note, id, at, revision, model, hash, size);
    for (const old of replaces) {
      db.run("INSERT OR IGNORE INTO replacements VALUES (?, ?)", old, note);
      this.#retract(old, "replaced");
    }
    this.#touched.add(note);
  }

  #addSketch(id: FragmentId, { stream, definition, note, tail }: SketchMeta): void {
    const values = [id, stream, definition ?? null, note ?? null, tail ?? null];
    this.#parts.db.run("REPLACE INTO sketches VALUES (?, ?, ?, ?, ?)", ...values);
    this.#touched.add(stream);
    if (note) this.#touched.add(note);
  }

  #addAssignments(id: FragmentId): void {
    const sql =
      "INSERT OR IGNORE INTO assignments (fragment) SELECT id FROM fragments WHERE id = ? AND payload IS NOT NULL";
    this.#parts.db.run(sql, id);
  }

  #retract(note: string, reason: Reason): void {
    this.#parts.db.run(
      "INSERT INTO retractions VALUES (?, ?) ON CONFLICT DO UPDATE SET reason = max(reason, excluded.reason)",
      note,
      REASONS.indexOf(reason),
    );
    this.#touched.add(note);
  }

  #purge(id: FragmentId): void {
    const { fragments, blocks, keys } = this.#parts;
    fragments.markPurged(id);
    const stored = fragments.get(id);
    if (!stored) return;
    this.#purged.push(id);
    const target = unlessDamaged(() => openFragment(stored, keys));
    if (target?.names.block) blocks.drop(target.names.block.hash);
    if (target?.meta?.kind === "note") this.#touched.add(target.meta.note);
  }

  #card(fragment: FragmentId): Card | undefined {
    const payload = this.#parts.fragments.get(fragment)?.payload;
    return payload && unlessDamaged(() => openPayload(payload, NotePayload, this.#parts.keys).card);
  }

  /** The card that counts: the greatest that is here and whole. */
  #elect(note: NoteId): { fragment: FragmentId; at: number; card: Card } | undefined {
    const candidates = this.#parts.db.rows<{ fragment: FragmentId; at: number }>(
      `SELECT fragment, at FROM note_fragments WHERE note = ? AND at IS NOT NULL AND fragment NOT IN purged
       ORDER BY at DESC, revision DESC, fragment DESC`,
      note,
    );
    for (const candidate of candidates) {
      const card = this.#card(candidate.fragment);
      if (card) return { ...candidate, card };
    }
    return undefined;
  }

  /** Brings a note's row, postings, vector and local files in line with the facts. Returns why it is retracted, if it is. */
  #settle(id: string, postings: PostingsWriter): Reason | undefined {
    const { db, keys, blocks } = this.#parts;
    const reason = REASONS[db.value<number>("SELECT reason FROM retractions WHERE note = ?", id) ?? -1];
    type Row = { note: NoteId; row: number; live: number; card: FragmentId | null; scope: number | null };
    const before = db.row<Row>("SELECT id AS note, row, live, card, scope FROM notes WHERE id = ?", id);
    if (!before) return reason;
    const { note } = before;

    const winner = reason === "purged" ? undefined : this.#elect(note);
    const live = winner !== undefined && !reason;
    const same = live && before.live && before.card === winner.fragment;
    const scope = labelTag(keys, winner?.card.scope);
    if (before.live && !same) postings.remove(before.row, this.#card(before.card!)?.sidecar, before.scope);
    if (live && !same) postings.add(before.row, winner.card.sidecar, scope);
    const vector = live ? vectorOf(winner.card.sidecar) : undefined;
    if (!same && (vector || before.live)) this.#vectors.set(before.row, vector);
    db.run(
      `UPDATE notes SET live = ?, card = ?, at = ?, scope = ?, writer = ?, sourced = ?, whole = ?, unembedded = ?
       WHERE row = ?`,
      Number(live),
      winner?.fragment ?? null,
      winner?.at ?? null,
      scope,
      labelTag(keys, winner?.card.writer),
      Number(winner?.card.text !== undefined),
      winner?.card.whole ?? null,
      Number(live && !vector && winner.card.text !== undefined && !winner.card.finding),
      before.row,
    );
    if (reason) db.run("DELETE FROM readings WHERE note = ?", note);
    if (reason === "purged") for (const { hash } of blocks.of(note)) blocks.drop(hash);
    return reason;
  }
}
