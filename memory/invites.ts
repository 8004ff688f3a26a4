import type { CallOptions } from "../progress.ts";
import { createInvite, listInvites, revokeInvite } from "../sync/index.ts";
import type { Replica } from "./replica.ts";

export interface InviteOptions {
  readOnly?: boolean;
  /** A label for the list of invites. */
  name?: string;
  signal?: AbortSignal;
}

export interface InviteResult {
  /** One line that holds the store's key. Treat it as a password. */
  invite: string;
  /** What `revoke` takes. Null when the store has no relay. */
  id: string | null;
}

export interface InvitesResult {
  invites: { id: string; name: string | null; role: "owner" | "write" | "read"; at: string }[];
}

export async function invite(replica: Replica, options: InviteOptions): Promise<InviteResult> {
  const { line, id = null } = await createInvite(replica.store, options);
  return { invite: line, id };
}

export async function invites({ store }: Replica, options: CallOptions): Promise<InvitesResult> {
  const issued = await listInvites(store, options);
  return {
    invites: issued.map(({ id, name = null, role, at }) => ({ id, name, role, at: new Date(at).toISOString() })),
  };
}

export async function revoke({ store }: Replica, id: string, options: CallOptions): Promise<{ revoked: number }> {
  return { revoked: await revokeInvite(store, id, options) };
}
