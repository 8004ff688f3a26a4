/** The tables of a replica. They hold sealed bytes, keyed hashes and numbers, and the settings. */

export const STORE_FORMAT = 1;

/** The set, and what this replica alone knows. None of it can be derived. */
export const KEPT_TABLES = `
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE fragments (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, header BLOB NOT NULL, payload BLOB);
  CREATE TABLE held_blocks (
    hash TEXT PRIMARY KEY, note TEXT NOT NULL, model TEXT NOT NULL, size INTEGER NOT NULL, used INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX held_blocks_by_note ON held_blocks (note);
  CREATE TABLE readings (note TEXT, model TEXT, sealed BLOB NOT NULL, PRIMARY KEY (note, model));
  CREATE TABLE origins (origin TEXT, note TEXT, PRIMARY KEY (origin, note)) WITHOUT ROWID;
  CREATE INDEX origins_by_note ON origins (note);
  CREATE TABLE evicted (note TEXT, model TEXT, PRIMARY KEY (note, model)) WITHOUT ROWID;
  CREATE TABLE unsent (seq INTEGER PRIMARY KEY);
  CREATE TABLE refused (id TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;
`;

/** Raise it whenever the derived tables, or what goes into them, change. A replica then rebuilds them on opening. */
export const INDEX_VERSION = 4;

const DERIVED: Record<string, string> = {
  tally: "(count INTEGER NOT NULL, mix BLOB NOT NULL); INSERT INTO tally VALUES (0, zeroblob(32))",
  purged: "(fragment TEXT PRIMARY KEY) WITHOUT ROWID",
  // `card` is the fragment whose card counts. `live` notes have one, are not retracted, and alone have postings.
  notes: `(
    row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, content TEXT NOT NULL, generation INTEGER NOT NULL,
    live INTEGER NOT NULL DEFAULT 0, card TEXT, at INTEGER, scope INTEGER, writer INTEGER, sourced INTEGER,
    gist TEXT, scoped_gist TEXT, whole TEXT, unembedded INTEGER);
    CREATE INDEX notes_unembedded ON notes (at, id) WHERE live AND unembedded;
    CREATE INDEX notes_by_gist ON notes (gist);
    CREATE INDEX notes_by_whole ON notes (whole) WHERE whole IS NOT NULL;
    CREATE INDEX notes_by_content ON notes (content);
    CREATE INDEX notes_by_time ON notes (at, id) WHERE live`,
  note_fragments: `(
    note TEXT, fragment TEXT, at INTEGER, revision INTEGER, model TEXT, block TEXT, size INTEGER,
    PRIMARY KEY (note, fragment)) WITHOUT ROWID;
    CREATE INDEX named_blocks_by_size ON note_fragments (size) WHERE block IS NOT NULL`,
  retractions: "(note TEXT PRIMARY KEY, reason INTEGER NOT NULL) WITHOUT ROWID",
  replacements: `(old TEXT, new TEXT, PRIMARY KEY (old, new)) WITHOUT ROWID;
    CREATE INDEX replacements_by_new ON replacements (new)`,
  postings: "(tag INTEGER, note INTEGER, count INTEGER, length INTEGER, PRIMARY KEY (tag, note)) WITHOUT ROWID",
  frequencies: "(tag INTEGER, scope INTEGER, notes INTEGER NOT NULL, PRIMARY KEY (tag, scope)) WITHOUT ROWID",
  // `stamp` changes with the page.
  vector_pages: "(page INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, sealed BLOB NOT NULL)",
  sketches: `(fragment TEXT PRIMARY KEY, stream TEXT NOT NULL, definition TEXT, note TEXT, tail TEXT) WITHOUT ROWID;
    CREATE INDEX sketches_by_stream ON sketches (stream, definition);
    CREATE INDEX sketches_by_note ON sketches (note) WHERE note IS NOT NULL`,
  // In the order in which their payloads arrived.
  assignments: "(place INTEGER PRIMARY KEY, fragment TEXT NOT NULL UNIQUE)",
  totals: "(scope INTEGER PRIMARY KEY, notes INTEGER NOT NULL, length INTEGER NOT NULL)",
};

/** Replaces the derived tables with empty ones. */
export const EMPTY_INDEX = Object.entries(DERIVED)
  .map(([name, definition]) => `DROP TABLE IF EXISTS ${name}; CREATE TABLE ${name} ${definition};`)
  .join("\n");

/** For each derived table, the rows that every derivation from one database must agree on. */
export const DERIVED_ROWS: Record<string, string> = {
  ...Object.fromEntries(Object.keys(DERIVED).map((name) => [name, `SELECT * FROM ${name} NOT INDEXED`])),
  totals: "SELECT * FROM totals WHERE notes <> 0 OR length <> 0",
  assignments: "SELECT fragment FROM assignments ORDER BY fragment",
};
