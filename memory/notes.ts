import { z } from "zod";
import { MasreadError } from "../errors.ts";
import type { Filter, NoteId, Reason, Store } from "../store/index.ts";
import { checked, FILTER_OPTIONS, refuseUnknown, toFilter } from "./options.ts";
import type { FilterOptions } from "./options.ts";
import { forgetStream } from "./streams.ts";
import { viewOf } from "./views.ts";
import type { NoteView } from "./views.ts";

export interface ListOptions extends FilterOptions {
  /** The most notes to return. By default, all. */
  limit?: number;
  /** How many of the newest to skip. */
  offset?: number;
}

export interface ListResult {
  /** Live notes, newest first. */
  notes: NoteView[];
  /** How many there are, beyond the limit too. */
  total: number;
  /** Present when notes had to be left out. `verify` can repair them. */
  damaged?: string[];
}

export interface ShowResult extends NoteView {
  state: "live" | Reason;
  replaces: string[];
  replacedBy: string[];
  /** Its blocks on this replica, with the fingerprints of their models. */
  blocks: { model: string; bytes: number }[];
}

export interface HistoryOfNote {
  /** The note, what it replaced, what replaced it, and so on in both directions. Oldest first. */
  versions: ShowResult[];
}

export interface ScopeOptions {
  /** Notes of other scopes are as if they were not there: they are not found, not named and not changed. */
  scope?: string;
}

export interface ForgetOptions extends ScopeOptions {
  /** Also delete its text, tags, blocks and cached readings from the disk. */
  purge?: boolean;
}

export interface ForgetResult {
  ids: string[];
  purged: boolean;
}

const Listing = z.object({ limit: z.int().min(1).optional(), offset: z.int().min(0).default(0) });

export function toPage(options: ListOptions): { filter: Filter; limit?: number; offset: number } {
  refuseUnknown(options, `limit offset ${FILTER_OPTIONS}`);
  return { ...checked(Listing, options, "options"), filter: toFilter(options) };
}

function toScope(options: ScopeOptions, others = ""): string | undefined {
  refuseUnknown(options, `scope signal onProgress ${others}`.trim());
  return toFilter({ scope: options.scope }).scope;
}

function resolve(store: Store, prefix: string, scope: string | undefined): NoteId {
  return store.notes.resolve(checked(z.string(), prefix, "id"), scope);
}

function within(store: Store, ids: NoteId[], scope: string | undefined): NoteId[] {
  return scope === undefined ? ids : ids.filter((id) => store.notes.get(id)?.card?.scope === scope);
}

export function list(store: Store, options: ListOptions): ListResult {
  const { filter, limit, offset } = toPage(options);
  return store.db.read(() => {
    const { notes, damaged } = store.notes.readable(store.notes.list(filter, limit, offset));
    const views = notes.map((note) => viewOf(store, note, filter));
    return { notes: views, total: store.notes.count(filter), ...(damaged.length > 0 && { damaged }) };
  });
}

function detailsOf(store: Store, id: NoteId, scope: string | undefined): ShowResult {
  const note = store.notes.get(id)!;
  return {
    ...viewOf(store, note, { scope }),
    state: note.retracted ?? "live",
    replaces: within(store, store.notes.replaces(id), scope),
    replacedBy: within(store, store.notes.replacedBy(id), scope),
    blocks: store.blocks.of(id).map(({ model, size }) => ({ model, bytes: size })),
  };
}

export function show(store: Store, prefix: string, options: ScopeOptions): ShowResult {
  const scope = toScope(options);
  return detailsOf(store, resolve(store, prefix, scope), scope);
}

export function history(store: Store, prefix: string, options: ScopeOptions): HistoryOfNote {
  const scope = toScope(options);
  return store.db.read(() => {
    const kin = new Set([resolve(store, prefix, scope)]);
    for (const id of kin)
      for (const other of within(store, [...store.notes.replaces(id), ...store.notes.replacedBy(id)], scope))
        kin.add(other);
    // A replacement is of a later generation than what it replaces, whatever the clocks said. It may also arrive first.
    const notes = [...kin]
      .flatMap((id) => store.notes.get(id) ?? [])
      .sort((a, b) => a.generation - b.generation || (a.at ?? 0) - (b.at ?? 0) || (a.id < b.id ? -1 : 1));
    return { versions: notes.map(({ id }) => detailsOf(store, id, scope)) };
  });
}

/**
 * The same text may be stored under several ids, from when it was retired and came back, or had another heading. All go.
 * Only a purge also reaches the retired copies in other scopes, since they still hold the text.
 */
export function forget(
  store: Store,
  target: string | string[] | { stream: string },
  options: ForgetOptions,
): ForgetResult {
  const { purge = false } = options;
  const scope = toScope(options, "purge");
  if (typeof target === "object" && target !== null && "stream" in target) {
    if (scope !== undefined) throw new MasreadError("INVALID_INPUT", "A stream is in no scope.");
    return { ids: forgetStream(store, target.stream, purge), purged: purge };
  }
  const named = [target].flat().flatMap((prefix) => store.notes.passages(resolve(store, prefix, scope)));
  const reach = purge ? "any scope" : "its scope";
  const copies = named.flatMap((id) => [...store.notes.generations(id), ...store.notes.formerCopies(id, reach)]);
  const ids = [...new Set([...named, ...within(store, copies, scope)])];
  if (purge) store.purge(ids);
  else
    store.retract(
      ids.filter((id) => (store.notes.retraction(id) ?? "replaced") === "replaced"),
      "forgotten",
    );
  return { ids, purged: purge };
}
