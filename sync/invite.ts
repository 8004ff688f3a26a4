/** An invite is one line that holds a store's key, and a token of its own if the store has a relay. */
import { createHash } from "node:crypto";
import { z } from "zod";
import { MasreadError, newerFormat, toMasreadError, unlessDamaged } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { openStore, pack, SECRET_BYTES } from "../store/index.ts";
import type { Store } from "../store/index.ts";
import { unpackMessage } from "./message.ts";
import { Bytes, Role } from "./protocol.ts";
import { checkPrivate, loadRemote, newToken, peerOf, relayUrlOf, resolveRemote, saveRemote } from "./remote.ts";
import type { Remote, RemoteOptions } from "./remote.ts";
import { guarded } from "./transfer.ts";
import { tokenHashOf } from "./wire.ts";

const INVITE_FORMAT = 1;
const CHECK_BYTES = 4;
const NAME_PURPOSE = "invite name";

const Invite = z.object({
  secret: Bytes.refine((bytes) => bytes.length === SECRET_BYTES),
  latentOnly: z.boolean(),
  /** Present, as `false`, for a store that does without vectors. */
  meaning: z.boolean().optional(),
  /** The model that a new replica starts with. */
  model: z.string().optional(),
  relay: z.object({ url: z.string(), token: z.base64url(), role: Role }).optional(),
});
export type Invite = z.infer<typeof Invite>;

export interface InviteOptions {
  readOnly?: boolean;
  /** A label for `listInvites`. The relay cannot read it. */
  name?: string;
  signal?: AbortSignal;
}

export interface IssuedInvite {
  id: string;
  name?: string;
  role: Role;
  /** When it was made, in milliseconds. */
  at: number;
}

const checkOf = (body: Uint8Array): Buffer => createHash("sha256").update(body).digest().subarray(0, CHECK_BYTES);

/** `id` is what `revokeInvite` takes. It is absent when the store has no relay. */
export function createInvite(store: Store, options: InviteOptions = {}): Promise<{ line: string; id?: string }> {
  const { readOnly = false, name = "", signal } = options;
  return guarded(signal, async () => {
    if (Buffer.byteLength(name) > LIMITS.labelBytes) {
      throw new MasreadError("LIMIT_EXCEEDED", `An invite's name may have ${LIMITS.labelBytes} bytes.`);
    }
    const remote = loadRemote(store);
    const invite = {
      secret: store.keys.secret,
      latentOnly: store.latentOnly,
      meaning: store.meaning ? undefined : false,
      model: store.settings.get("model"),
    };
    if (!remote && readOnly) {
      const advice = "Register the store first, with `masread sync URL --create`.";
      throw new MasreadError("INVALID_INPUT", `Only a relay can keep an invite read-only. ${advice}`);
    }
    if (!remote) return { line: lineOf(invite) };
    const token = newToken();
    const role = readOnly ? "read" : "write";
    const sealedName = store.keys.seal(Buffer.from(name), NAME_PURPOSE);
    const id = await peerOf(store, remote, signal).call("invite", { tokenHash: tokenHashOf(token), role, sealedName });
    return { line: lineOf({ ...invite, relay: { url: remote.url, token, role } }), id };
  });
}

function lineOf(invite: Invite): string {
  const body = pack({ ...invite, secret: Buffer.from(invite.secret) });
  return `masread${INVITE_FORMAT}:${Buffer.concat([body, checkOf(body)]).toString("base64url")}`;
}

/** Takes the line as mail and chat leave it: wrapped, indented or in quotes. No message repeats any of it. */
export function parseInvite(line: string): Invite {
  const [, format, text = ""] = /^["'`<]*masread(\d{1,9}):([\w-]+)["'`>]*$/.exec(line.replaceAll(/\s/g, "")) ?? [];
  if (!format)
    throw new MasreadError("INVALID_INPUT", "This is no invite. Paste the line that `masread invite` prints.");
  if (Number(format) > INVITE_FORMAT) throw newerFormat("This invite", Number(format));
  const bytes = Buffer.from(text, "base64url");
  const body = bytes.subarray(0, -CHECK_BYTES);
  const invite =
    checkOf(body).equals(bytes.subarray(-CHECK_BYTES)) && unlessDamaged(() => unpackMessage(body, Invite, "invite"));
  if (!invite) throw new MasreadError("INVALID_INPUT", "The invite is cut short or mistyped. Copy the whole line.");
  return invite;
}

/**
 * Founds a replica in `path`, or gives the one there the invite's relay if it has none. It does not sync. Throws `WRONG_KEY`,
 * and changes nothing, when the folder holds another store.
 */
export function joinStore(path: string, invite: Invite, { insecure = false }: { insecure?: boolean } = {}): Store {
  const { secret, latentOnly, meaning, model, relay } = invite;
  const remote = relay && { ...relay, url: relayUrlOf(relay.url), insecure };
  if (remote) checkPrivate(remote.url, insecure);
  let store: Store | undefined;
  try {
    store = openStore(path, { secret, latentOnly, meaning, model });
    if (Buffer.compare(store.keys.secret, secret) !== 0) {
      throw new MasreadError("WRONG_KEY", `${store.folder} holds another store than the invite's.`);
    }
    if (remote && !loadRemote(store)) saveRemote(store, remote);
    return store;
  } catch (error) {
    store?.close();
    throw toMasreadError(error);
  }
}

const RANKS: Role[] = ["read", "write", "owner"];

/** Takes an invite's token once the relay has accepted it, and never in place of a working one that may do more. */
export function adoptToken(
  store: Store,
  { relay }: Invite,
  { insecure = false, signal }: RemoteOptions,
): Promise<void> {
  return guarded(signal, async () => {
    const known = loadRemote(store);
    if (!relay || !known || known.token === relay.token) return;
    const offered = { ...relay, url: relayUrlOf(relay.url), insecure };
    const probe = (remote: Remote): Promise<unknown> => peerOf(store, remote, signal).call("lacking", []);
    await probe(offered);
    const stronger = RANKS.indexOf(known.role) > RANKS.indexOf(offered.role);
    if (!stronger || !(await probe(known).catch(() => false))) saveRemote(store, offered);
  });
}

/** The tokens that this replica may revoke, oldest first. */
export function listInvites(store: Store, { signal }: { signal?: AbortSignal } = {}): Promise<IssuedInvite[]> {
  return guarded(signal, async () => {
    const tokens = await peerOf(store, await resolveRemote(store, {}), signal).call("tokens", null);
    return tokens.map(({ sealedName, ...token }) => {
      const name = unlessDamaged(() => store.keys.unseal(sealedName, NAME_PURPOSE).toString());
      return { ...token, name: name || undefined };
    });
  });
}

/** Returns how many tokens it ended: the invite's own, and those of the invites that were made with it. */
export function revokeInvite(store: Store, id: string, { signal }: { signal?: AbortSignal } = {}): Promise<number> {
  return guarded(signal, async () => peerOf(store, await resolveRemote(store, {}), signal).call("revoke", id.trim()));
}
