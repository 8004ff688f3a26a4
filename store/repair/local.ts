/** What the fragments do not say, or may no longer say, as far as SQLite can still read it from a damaged database. */
import { join } from "node:path";
import { z } from "zod";
import { FILES, sizeOnDisk } from "../folder.ts";
import { BlobHash, NoteId } from "../ids.ts";
import { connect } from "../sqlite.ts";

const Setting = z.object({ name: z.string(), value: z.string() });
const Origin = z.object({ origin: z.string(), note: NoteId });
const Retraction = z.object({ note: NoteId, reason: z.int() });
const Held = z.object({ hash: BlobHash, note: NoteId, model: z.string() });

/** A table is absent if it cannot be read to its end. */
export interface Local {
  settings?: z.infer<typeof Setting>[];
  origins?: z.infer<typeof Origin>[];
  retractions?: z.infer<typeof Retraction>[];
  held?: z.infer<typeof Held>[];
}

export function readLocal(folder: string): Local {
  const path = join(folder, FILES.database);
  // SQLite deletes the log of an empty database.
  if (sizeOnDisk(path) === 0) return {};
  const db = connect(path, { readonly: true });
  const rows = <Row>(schema: z.ZodType<Row>, sql: string): Row[] | undefined => {
    try {
      // With this, SQLite passes over a damaged schema, and reads a file that is shorter than its header says.
      db.unsafeMode().exec("PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON");
      const found = db.prepare(sql).all();
      return found.flatMap((row) => schema.safeParse(row).data ?? []);
    } catch {
      return undefined;
    }
  };
  // The index holds both columns too, so a row that the two agree on is whole.
  const table = "SELECT origin, note FROM origins NOT INDEXED";
  const index = "SELECT origin, note FROM origins INDEXED BY origins_by_note";
  const local = {
    settings: rows(Setting, "SELECT name, value FROM settings"),
    origins: rows(Origin, `${table} INTERSECT ${index}`) ?? rows(Origin, table) ?? rows(Origin, index),
    retractions: rows(Retraction, "SELECT note, reason FROM retractions"),
    held: rows(Held, "SELECT hash, note, model FROM held_blocks"),
  };
  db.close();
  return local;
}
