import { z } from "zod";
import type { NoteId, Reason, Store } from "../store/index.ts";
import { forgetStream } from "./counts.ts";
import { checked, FILTER_OPTIONS, refuseUnknown, toFilter } from "./options.ts";
import type { FilterOptions } from "./options.ts";
import { viewOf } from "./views.ts";
import type { NoteView } from "./views.ts";

export interface ListOptions extends FilterOptions {
  /** The most notes to return. By default, all. */
  limit?: number;
}

export interface ListResult {
  /** Live notes, newest first. */
  notes: NoteView[];
  /** How many there are, beyond the limit too. */
  total: number;
}

export interface ShowResult extends NoteView {
  state: "live" | Reason;
  replaces: string[];
  replacedBy: string[];
  /** Its blocks on this replica, with the fingerprints of their models. */
  blocks: { model: string; bytes: number }[];
}

export interface ForgetOptions {
  /** Also delete its text, tags, blocks and cached readings from the disk. */
  purge?: boolean;
}

export interface ForgetResult {
  ids: string[];
  purged: boolean;
}

const Listing = z.object({ limit: z.int().min(1).optional() });

function resolve(store: Store, prefix: string): NoteId {
  return store.notes.resolve(checked(z.string(), prefix, "id"));
}

export function list(store: Store, options: ListOptions): ListResult {
  refuseUnknown(options, `limit ${FILTER_OPTIONS}`);
  const { limit } = checked(Listing, options, "options");
  const filter = toFilter(options);
  return store.db.read(() => ({
    notes: store.notes.list(filter, limit).map((id) => viewOf(store, store.notes.get(id)!, filter)),
    total: store.notes.count(filter),
  }));
}

export function show(store: Store, prefix: string): ShowResult {
  const id = resolve(store, prefix);
  const note = store.notes.get(id)!;
  return {
    ...viewOf(store, note),
    state: note.retracted ?? "live",
    replaces: store.notes.replaces(id),
    replacedBy: store.notes.replacedBy(id),
    blocks: store.blocks.of(id).map(({ model, size }) => ({ model, bytes: size })),
  };
}

/** The same text may be stored under several ids, from when it was retired and came back, or had another heading. All go. */
export function forget(
  store: Store,
  target: string | string[] | { stream: string },
  { purge = false }: ForgetOptions,
): ForgetResult {
  if (typeof target === "object" && target !== null && "stream" in target)
    return { ids: forgetStream(store, target.stream, purge), purged: purge };
  const named = [target].flat().flatMap((prefix) => store.notes.passages(resolve(store, prefix)));
  const ids = [
    ...new Set([...named, ...named.flatMap((id) => [...store.notes.generations(id), ...store.notes.formerCopies(id)])]),
  ];
  if (purge) store.purge(ids);
  else
    store.retract(
      ids.filter((id) => (store.notes.retraction(id) ?? "replaced") === "replaced"),
      "forgotten",
    );
  return { ids, purged: purge };
}
