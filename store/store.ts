import { rmSync } from "node:fs";
import { join } from "node:path";
import { unlessDamaged, unlessRefused } from "../errors.ts";
import { Blocks } from "./blocks.ts";
import type { Database } from "./database.ts";
import { Derivation } from "./derive.ts";
import type { Filter } from "./filter.ts";
import { FILES } from "./folder.ts";
import { openFragment, sealFragment } from "./fragment.ts";
import type { Draft, OpenFragment } from "./fragment.ts";
import type { FragmentId } from "./ids.ts";
import type { Keys } from "./keys.ts";
import type { Reason } from "./kinds.ts";
import { Notes } from "./notes.ts";
import { Origins } from "./origins.ts";
import { pagesOf } from "./pages.ts";
import { Readings } from "./readings.ts";
import { extendRoll } from "./roll.ts";
import { EMPTY_INDEX, INDEX_VERSION } from "./schema.ts";
import { FragmentSet } from "./set.ts";
import { Settings } from "./settings.ts";
import { CHOSEN, renewSpare } from "./spare.ts";
import { Streams } from "./streams.ts";
import { TagIndex } from "./tags.ts";
import { Variables } from "./variables.ts";
import { Vectors } from "./vectors.ts";

const DEFAULT_DISK_BUDGET = 5e9;

/** Few enough ids for one header, and few enough fragments to index in bounded memory. */
const BATCH = 1000;

/** One replica: the grow-only set, what derives from it, and its block files. */
export class Store {
  readonly folder: string;
  readonly db: Database;
  readonly keys: Keys;
  readonly settings: Settings;
  readonly fragments: FragmentSet;
  readonly notes: Notes;
  readonly blocks: Blocks;
  readonly readings: Readings;
  readonly origins: Origins;
  readonly streams: Streams;
  readonly variables: Variables;
  readonly vectors: Vectors;
  /** Whether it was opened for reading alone. */
  forReading = false;

  constructor(folder: string, db: Database, keys: Keys) {
    this.folder = folder;
    this.db = db;
    this.keys = keys;
    this.settings = new Settings(db, (names) => {
      if (names.some((name) => CHOSEN.includes(name))) renewSpare(folder, db, keys);
    });
    this.fragments = new FragmentSet(db);
    this.notes = new Notes(db, keys);
    this.blocks = new Blocks(db, keys, folder);
    this.readings = new Readings(db, keys);
    this.origins = new Origins(db);
    this.streams = new Streams(db, keys);
    this.variables = new Variables(db, keys);
    this.vectors = new Vectors(db, keys);
    const outdated = (): boolean => this.settings.get("indexVersion") !== INDEX_VERSION;
    if (outdated()) db.write(() => outdated() && this.reindex());
  }

  get latentOnly(): boolean {
    return this.settings.get("latentOnly") ?? false;
  }

  /** Whether notes get vectors, and questions are routed by them. */
  get meaning(): boolean {
    return this.settings.get("meaning") ?? true;
  }

  /** Whether no fragment may be made here: it was opened so, or its relay takes nothing from it. */
  get readOnly(): boolean {
    return this.forReading || this.settings.get("remote")?.role === "read";
  }

  get diskBudget(): number {
    return this.settings.get("diskBudget") ?? DEFAULT_DISK_BUDGET;
  }

  tagIndex(filter: Filter = {}): TagIndex {
    return new TagIndex(this.db, this.keys, this.vectors, filter);
  }

  /** Seals and stores new fragments, all or none. */
  write(drafts: Draft[]): FragmentId[] {
    return this.merge(drafts.map((draft) => sealFragment(draft, this.keys))).map(({ id }) => id);
  }

  /** Set union, in one transaction. Returns the fragments that brought something new. */
  merge(fragments: OpenFragment[]): OpenFragment[] {
    return this.db.write(() => {
      const fresh = fragments.filter((fragment) => this.fragments.insert(fragment.id, fragment));
      // A purge could not name the fragments of its note that its author had not seen. Whoever meets one names it.
      for (const note of this.#derive(fresh)) this.#purgeFragments(note);
      if (fresh.some(({ names }) => names.purges.length > 0)) this.settings.update({ unerased: true });
      if (fresh.length > 0) this.db.afterCommit(() => this.#acknowledge(fresh));
      return fresh;
    });
  }

  retract(notes: string[], reason: Exclude<Reason, "purged">): void {
    this.write([...pagesOf(notes, BATCH)].map((batch) => ({ meta: { kind: "retraction", notes: batch, reason } })));
  }

  /** Retracts notes or streams, and leaves nothing of them on this disk but headers. Running it again is harmless. */
  purge(notes: string[]): void {
    this.db.write(() => {
      for (const note of notes) this.#purgeFragments(note);
    });
    this.erase();
  }

  /** Removes what purges have left outside the tables: in files, in the log, and in what a repair set aside. */
  erase(): void {
    this.blocks.sweep();
    rmSync(join(this.folder, FILES.damaged), { recursive: true, force: true });
    this.db.scrub();
    // The purge is done, and a full disk must not make it seem otherwise.
    unlessRefused(() => this.settings.update({ unerased: false }));
  }

  /** The fragments of a note or a stream that no purge names yet. */
  unpurged(id: string): FragmentId[] {
    const sql = `SELECT fragment FROM note_fragments WHERE note = ?
      UNION SELECT fragment FROM sketches WHERE note = ? OR stream = ? EXCEPT SELECT fragment FROM purged`;
    return this.db.values(sql, id, id, id);
  }

  /** Drops the derived index and builds it again from the set. */
  reindex(): void {
    this.db.write(() => {
      this.db.exec(EMPTY_INDEX);
      const batch: OpenFragment[] = [];
      for (const stored of this.fragments.all()) {
        this.fragments.count(stored.id);
        const opened = unlessDamaged(() => openFragment({ header: stored.header }, this.keys));
        if (opened && batch.push(opened) === BATCH) this.#derive(batch.splice(0));
      }
      this.#derive(batch);
      this.settings.update({ indexVersion: INDEX_VERSION });
    });
  }

  close(): void {
    this.db.close();
  }

  #acknowledge(fresh: OpenFragment[]): void {
    this.db.refuseIfDisplaced();
    unlessRefused(() => extendRoll(this.folder, this.db, this.keys, fresh));
  }

  #derive(fragments: OpenFragment[]): string[] {
    const derivation = new Derivation(this);
    for (const fragment of fragments) derivation.apply(fragment);
    return derivation.finish();
  }

  #purgeFragments(note: string): void {
    const meta = { kind: "retraction" as const, notes: [note], reason: "purged" as const };
    this.write([...pagesOf(this.unpurged(note), BATCH)].map((purges) => ({ meta, purges })));
  }
}
