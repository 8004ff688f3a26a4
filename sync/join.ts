/** Takes up an invite. */
import { MasreadError, toMasreadError } from "../errors.ts";
import { openStore } from "../store/index.ts";
import type { Store } from "../store/index.ts";
import type { Invite } from "./invite.ts";
import type { Role } from "./protocol.ts";
import { checkPrivate, loadRemote, peerOf, relayUrlOf, saveRemote } from "./remote.ts";
import type { Remote, RemoteOptions } from "./remote.ts";
import { guarded } from "./transfer.ts";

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
