import type { Relay, RelayOptions } from "./relay/start.ts";

export { exportBundle, importBundle } from "./bundle.ts";
export { fetchBlock } from "./fetch.ts";
export { parseInvite } from "./invite.ts";
export type { Invite } from "./invite.ts";
export { adoptToken, joinStore } from "./join.ts";
export { mergeStores } from "./merge.ts";
export { pullAgain, syncOnce } from "./once.ts";
export type { SyncReport } from "./once.ts";
export type { Relay, RelayOptions } from "./relay/start.ts";
export { reachRelay, remoteOf } from "./remote.ts";
export { createInvite, listInvites, revokeInvite } from "./tokens.ts";
export type { InviteOptions } from "./tokens.ts";
export type { Intake, Moved, Refusal, TransferOptions } from "./transfer.ts";
export { watch } from "./watch.ts";
export type { WatchOptions } from "./watch.ts";

/** Starts a relay. Its libraries load only now. */
export async function startRelay(options: RelayOptions): Promise<Relay> {
  return (await import("./relay/start.ts")).startRelay(options);
}
