import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { win32 } from "node:path";
import { z } from "zod";
import { codeOf, MasreadError } from "../errors.ts";
import { DEFAULT_MODEL } from "../model/index.ts";
import { move } from "../paths.ts";
import { mendKey } from "../store/index.ts";
import { adoptToken, joinStore, parseInvite } from "../sync/index.ts";
import type { Invite, SyncReport } from "../sync/index.ts";
import type { Carried } from "../writers/index.ts";
import { carryInto } from "./exchange.ts";
import { checked } from "./options.ts";
import { Replica } from "./replica.ts";
import { totals } from "./status.ts";
import type { Totals } from "./status.ts";
import { sync } from "./sync.ts";
import type { BlockOptions } from "./sync.ts";

export interface JoinOptions extends BlockOptions {
  /** Allow plain HTTP to another machine. */
  insecure?: boolean;
  /** With `false`, the notes of a store that is here stay in its old folder, unshared. */
  carry?: boolean;
}

export interface JoinResult extends Totals {
  path: string;
  /** Null when the invite names no relay. */
  sync: SyncReport | null;
  /** When the folder held another store: where that is now, and what was carried over from it. */
  previous?: Carried & { path: string };
}

/** A model that was chosen here comes before the inviter's, which may even be a path on the inviter's machine. */
function modelFor(replica: Replica, { model, latentOnly }: Invite): string {
  const own = replica.exists ? replica.model : replica.chosenModel;
  if (own && own !== DEFAULT_MODEL && !latentOnly) return own;
  // Windows' rule takes the absolute paths of every system.
  return model && (latentOnly || !win32.isAbsolute(model) || existsSync(model)) ? model : DEFAULT_MODEL;
}

/**
 * The new replica is built beside the old store, which keeps its place until that has succeeded. The relay's notes come
 * first, so that nothing that was forgotten there is carried in again.
 */
async function supersede(replica: Replica, invite: Invite, options: JoinOptions): Promise<JoinResult["previous"]> {
  const old = replica.store;
  const stamp = new Date().toISOString().replace(/\D/g, "");
  const [building, path] = [`${replica.path}.joining-${stamp}`, `${replica.path}.before-join-${stamp}`];
  const empty = old.fragments.size === 0;
  const next = new Replica(building, undefined, { download: replica.download, meaning: replica.meaning });
  let carried: Carried;
  try {
    joinStore(building, invite, options).close();
    next.store.settings.update({ diskBudget: old.settings.get("diskBudget") });
    if (invite.relay) await sync(next, { ...options, blocks: false });
    const reason = next.store.readOnly ? "The invite is read-only." : options.carry === false && "That was asked for.";
    carried = reason
      ? { notes: 0, streams: 0, leftBehind: [{ what: "Everything", reason }] }
      : await carryInto(next, old, options);
    await next.close();
    replica.closeStore();
    move(replica.path, path);
  } catch (error) {
    await next.close();
    await rm(building, { recursive: true, force: true });
    throw error;
  }
  move(building, replica.path);
  if (!empty) return { ...carried, path };
  await rm(path, { recursive: true });
  return undefined;
}

/** An invite holds the key, so it also opens a replica of its store whose key file is lost. */
function restoreKey(replica: Replica, { secret }: Invite): void {
  if (codeOf(replica.tryOpening()) === "WRONG_KEY" && !process.env["MASREAD_KEY"]) mendKey(replica.path, secret);
}

export async function join(
  replica: Replica,
  line: string,
  { blocks, insecure, carry, signal, onProgress }: JoinOptions,
): Promise<JoinResult> {
  const options = { blocks, insecure, carry, signal, onProgress };
  const given = parseInvite(checked(z.string(), line, "invite"));
  restoreKey(replica, given);
  const invite = { ...given, model: modelFor(replica, given) };
  const another = replica.exists && Buffer.compare(replica.store.keys.secret, invite.secret) !== 0;
  if (another && process.env["MASREAD_KEY"]) {
    const advice = "Join in a new folder without it, and `masread merge` this one there.";
    throw new MasreadError("WRONG_KEY", `MASREAD_KEY is the key of this folder's store, not the invite's. ${advice}`);
  }
  if (!another) joinStore(replica.path, invite, options).close();
  const previous = another ? await supersede(replica, invite, options) : undefined;
  await adoptToken(replica.store, invite, options);
  const report = invite.relay ? await sync(replica, options) : null;
  return { path: replica.path, ...totals(replica), sync: report, ...(previous && { previous }) };
}
