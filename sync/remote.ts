/** The relay that a replica syncs with, and the token that it holds there. */
import { randomBytes } from "node:crypto";
import { MasreadError } from "../errors.ts";
import type { Store } from "../store/index.ts";
import { HttpPeer } from "./http.ts";
import type { Role } from "./protocol.ts";
import { cleanToken, isLoopback, tokenHashOf } from "./wire.ts";

const TOKEN_PURPOSE = "relay token";
const REACH_MS = 10_000;

export interface Remote {
  url: string;
  token: string;
  role: Role;
  insecure: boolean;
}

export interface RemoteOptions {
  /** Default: the one that the replica remembers. Another is remembered once the relay there has accepted it. */
  url?: string;
  /** The relay's admin token, to register the store there. */
  create?: string;
  /** Lets tokens travel over plain HTTP to a host that is not this machine. Remembered with the URL. */
  insecure?: boolean;
  signal?: AbortSignal;
}

export function newToken(): string {
  return randomBytes(32).toString("base64url");
}

export function loadRemote({ settings, keys }: Store): Remote | undefined {
  const saved = settings.get("remote");
  if (!saved) return undefined;
  const { sealedToken, ...rest } = saved;
  return { ...rest, token: keys.unseal(Buffer.from(sealedToken, "base64"), TOKEN_PURPOSE).toString() };
}

export function saveRemote({ settings, keys }: Store, { token, ...rest }: Remote): void {
  const sealedToken = keys.seal(Buffer.from(token), TOKEN_PURPOSE).toString("base64");
  settings.update({ remote: { ...rest, sealedToken } });
}

/** For `status`. `unsent` counts the fragments that the relay is not known to hold. */
export function remoteOf({
  settings,
  fragments,
}: Store): { url: string; readOnly: boolean; unsent: number } | undefined {
  const remote = settings.get("remote");
  return remote && { url: remote.url, readOnly: remote.role === "read", unsent: fragments.ledger.unsentCount };
}

export function peerOf(store: Store, { url, token }: Remote, signal?: AbortSignal, idleMs?: number): HttpPeer {
  return new HttpPeer({ url, token, storeId: store.keys.id, signal, idleMs });
}

/** Resolves with the URL of the replica's relay, if that answers and takes its token. */
export async function reachRelay(store: Store, { signal }: Pick<RemoteOptions, "signal">): Promise<string> {
  const remote = await resolveRemote(store, {});
  await peerOf(store, remote, signal, REACH_MS).call("lacking", []);
  return remote.url;
}

/** One spelling for each relay. A URL that is refused is not quoted, since it may hold a secret. */
export function relayUrlOf(given: string): string {
  const url = URL.parse(given.trim().replace(/^ws/i, "http"));
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password || url.search || url.hash) {
    const example = "https://relay.example.org or http://127.0.0.1:8787";
    throw new MasreadError("INVALID_INPUT", `Give the relay's URL like ${example}, without a password or a query.`);
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function checkPrivate(url: string, insecure: boolean): void {
  if (insecure || url.startsWith("https:") || isLoopback(new URL(url).hostname)) return;
  const advice = "Use https, or pass --insecure on a network that you trust.";
  throw new MasreadError("INVALID_INPUT", `${url} would carry the token in the clear. ${advice}`);
}

/** The remote that the options ask for, registered and remembered if it is new. */
export async function resolveRemote(store: Store, options: RemoteOptions): Promise<Remote> {
  const { create, signal } = options;
  const known = loadRemote(store);
  const url = options.url === undefined ? known?.url : relayUrlOf(options.url);
  if (url === undefined || (!known && create === undefined)) {
    const advice = "Register it with `masread sync URL --create`, or `masread join` with an invite that names one.";
    throw new MasreadError("INVALID_INPUT", `This replica has no relay yet. ${advice}`);
  }
  const same = url === known?.url;
  if (same && create === undefined) return known;
  const insecure = !!options.insecure || (same && known.insecure);
  checkPrivate(url, insecure);
  const remote = create === undefined ? { ...known!, url, insecure } : { ...ownership(known, same), url, insecure };
  if (create === undefined) await peerOf(store, remote, signal).call("lacking", []);
  else {
    const publicKey = store.keys.publicKey.export({ format: "der", type: "spki" });
    const admin = peerOf(store, { ...remote, token: cleanToken(create) }, signal);
    await admin.register({ publicKey, tokenHash: tokenHashOf(remote.token) });
  }
  saveRemote(store, remote);
  return remote;
}

/** An owner keeps its token at the same relay, so that copies of its folder work again too. An invite's is shared. */
function ownership(known: Remote | undefined, same: boolean): Pick<Remote, "token" | "role"> {
  return { role: "owner", token: same && known?.role === "owner" ? known.token : newToken() };
}
