/** The fragments that a replica once had and no longer has whole, and what each means to a user. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { unlessDamaged } from "../errors.ts";
import { FILES } from "./folder.ts";
import { checkFragment } from "./fragment.ts";
import type { FragmentId, NoteId } from "./ids.ts";
import { entryOf, readRoll } from "./roll.ts";
import type { Entry } from "./roll.ts";
import type { Store } from "./store.ts";

interface Missing extends Entry {
  /** Present when the header is here, and only the payload is not. */
  id?: FragmentId;
}

export function missingFragments({ db, folder, fragments, keys, settings }: Store): Missing[] {
  const former = readRoll(join(folder, FILES.formerRoll)).filter((entry) => entry !== undefined);
  const listed = new Map(former.toReversed().map((entry) => [entry.prefix, entry]));
  const givenUp = new Set(settings.get("lost"));
  const bare = db
    .values<FragmentId>("SELECT id FROM fragments WHERE payload IS NULL AND id NOT IN purged")
    .flatMap((id) => {
      const { names, meta } = unlessDamaged(() => checkFragment(fragments.get(id)!, keys)) ?? {};
      if (!names?.payload || givenUp.has(id)) return [];
      const entry = entryOf(id, meta);
      return [{ ...entry, at: entry.at ?? listed.get(entry.prefix)?.at, id }];
    });
  const sql = "SELECT 1 FROM fragments WHERE id BETWEEN ? AND ?";
  return [...bare, ...[...listed.values()].filter(({ prefix }) => !db.value(sql, prefix, `${prefix}g`)).reverse()];
}

/** `verify` stops asking for them. A sync, an import or a merge still takes them, should they turn up. */
export function giveUp({ folder, settings }: Store, missing: Missing[]): void {
  const ids = missing.flatMap(({ id }) => id ?? []);
  if (ids.length > 0) settings.update({ lost: [...(settings.get("lost") ?? []), ...ids] });
  rmSync(join(folder, FILES.formerRoll), { force: true });
}

function describeCard({ notes }: Store, { id, about }: Missing, when: string): string {
  const reason = notes.retraction(about as NoteId);
  if (reason) return `The text of note ${about}, which was ${reason}.`;
  if (notes.live(about as NoteId)) return `That note ${about} was added${when}. The note itself is whole.`;
  const revived = id ? "" : " If it replaced another note, that one may be live again.";
  return `Note ${about}${when}. Add it, or its file, again.${revived}`;
}

/** Nothing, if no read needs the fragment. */
export function describeLoss(store: Store, missing: Missing): string | undefined {
  const { kind, about, at = Number.NaN } = missing;
  const bound = kind === "card" ? "at" : "no later than";
  const when = Number.isNaN(new Date(at).getTime()) ? "" : ` ${bound} ${new Date(at).toISOString()}`;
  if (about && store.notes.retraction(about as NoteId) === "purged") return undefined;
  switch (kind) {
    case "card":
      return describeCard(store, missing, when);
    case "part":
      return store.latentOnly && !missing.id ? `A block of note ${about}, made${when}.` : undefined;
    case "retraction":
      if (store.notes.retraction(about as NoteId)) return undefined;
      return `That ${about}, and any note that went with it, was forgotten, purged or replaced${when}. Do that again.`;
    case "sketch": {
      const name = store.streams.heads().find(({ id }) => id === about)?.name;
      const stream = name === undefined ? "a stream" : `the stream "${name}"`;
      return `What was counted into ${stream}${when}. Sketch its files again.`;
    }
    case "assignments":
      return `The assignments of one command, made${when}. Check the values with \`masread state get\`.`;
    default:
      return `A fragment of an unknown kind${when}.`;
  }
}
