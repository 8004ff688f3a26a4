/** Gives a rebuilt database what its fragments alone cannot. A step that returns texts lists what is lost. */
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { FILES, sizeOnDisk } from "../folder.ts";
import { sealFragment } from "../fragment.ts";
import type { Draft } from "../fragment.ts";
import { BlobHash } from "../ids.ts";
import { REASONS } from "../kinds.ts";
import { CHOSEN, readSpare } from "../spare.ts";
import type { Store } from "../store.ts";
import type { Local } from "./local.ts";

/** A lost retraction must not bring its note back. The old index still knows of it. */
export function retractAgain(store: Store, { retractions = [] }: Local): void {
  const { db, fragments, keys, notes } = store;
  const sql = "SELECT id FROM notes UNION SELECT stream FROM sketches UNION SELECT tail FROM sketches";
  const known = new Set(db.values<string>(sql));
  const before = fragments.size;
  for (const { note, reason: code } of retractions) {
    if (!known.has(note) || notes.retraction(note)) continue;
    // A purge cannot be undone, so it takes more than one number for it: the payloads must be gone too.
    const parts = store.unpurged(note);
    const purged = REASONS[code] === "purged" && parts.every((id) => !fragments.get(id)!.payload);
    const reason = purged ? "purged" : REASONS[code] === "replaced" ? "replaced" : "forgotten";
    const draft = { meta: { kind: "retraction", notes: [note], reason }, purges: purged ? parts : [] } satisfies Draft;
    const fragment = sealFragment(draft, keys);
    fragments.insert(fragment.id, fragment);
  }
  if (fragments.size > before) store.reindex();
}

/** A file that nothing names gets a row without a note, so that no sweep takes it before its fragment is back. */
export function listBlocks({ db, blocks, folder }: Store, { held = [] }: Local): void {
  const known = new Map(held.map((block) => [block.hash, block]));
  mkdirSync(join(folder, FILES.blocks), { recursive: true, mode: 0o700 });
  for (const name of readdirSync(join(folder, FILES.blocks))) {
    const hash = BlobHash.safeParse(name).data;
    if (!hash) continue;
    const { note = "", model = "" } = known.get(hash) ?? {};
    const size = sizeOnDisk(blocks.path(hash));
    db.run("INSERT INTO held_blocks VALUES (?, ?, ?, ?, ?)", hash, note, model, size, Date.now());
  }
}

export function restoreSettings({ db, folder, keys, settings }: Store, local: Local): string[] {
  const spare = readSpare(folder, keys);
  for (const { name, value } of spare ?? local.settings ?? []) {
    const sql = "REPLACE INTO settings SELECT ?, ? WHERE json_valid(?)";
    if (CHOSEN.includes(name)) db.run(sql, name, value, value);
  }
  const textless = db.value("SELECT 1 FROM notes WHERE card IS NOT NULL AND NOT sourced") !== undefined;
  settings.update({ latentOnly: textless || undefined });
  if (spare) return [];
  return ["The spare of the settings is gone too. Check the model, the budget and the relay in `masread status`."];
}

/** The origin of a lost note would make the next import of its file pass it over, as if it had been forgotten. */
export function restoreOrigins({ notes, origins }: Store, local: Local): string[] {
  for (const { origin, note } of local.origins ?? []) {
    if (notes.live(note) ?? notes.retraction(note)) origins.add(origin, note);
  }
  if (local.origins || !notes.list({}).some((id) => notes.live(id)!.card.file)) return [];
  return ["The record of which notes came from files on this machine. Add those files again before they change."];
}
