/** Issues invites, and manages their tokens at the relay. */
import { MasreadError, unlessDamaged } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { Store } from "../store/index.ts";
import { lineOf } from "./invite.ts";
import type { Role } from "./protocol.ts";
import { loadRemote, newToken, peerOf, resolveRemote } from "./remote.ts";
import { guarded } from "./transfer.ts";
import { tokenHashOf } from "./wire.ts";

const NAME_PURPOSE = "invite name";

export interface InviteOptions {
  readOnly?: boolean;
  /** A label for `listInvites`. The relay cannot read it. */
  name?: string;
  signal?: AbortSignal;
}

interface IssuedInvite {
  id: string;
  name?: string;
  role: Role;
  /** When it was made, in milliseconds. */
  at: number;
}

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
