import WebSocket from "ws";
import { WebsocketProvider } from "y-websocket";
import { Doc } from "yjs";
import { z } from "zod";
import { MasreadError } from "../errors.ts";
import { FragmentId } from "../store/index.ts";
import { RELAY_LIMITS } from "../limits.ts";
import type { Remote } from "./remote.ts";
import { ANNOUNCEMENTS, STORES_PATH } from "./wire.ts";

const HANDSHAKE_MS = 30_000;

/** A pack of fragment ids. An empty one says that something else changed, such as the blocks that the relay holds. */
const Pack = z.array(FragmentId).catch([]);

interface Listener {
  onPack: (ids: FragmentId[]) => void;
  onClose: (error: MasreadError) => void;
}

/**
 * Follows a store's Y.Doc over one connection of the stock client, and returns the way to stop. The document is only
 * read, and only says when to sync, so nothing that happens to it can change the set.
 */
export function followAnnouncements({ url, token }: Remote, storeId: string, listener: Listener): () => void {
  // The provider's own `params` would put the token in the URL.
  class AuthorizedSocket extends WebSocket {
    constructor(address: string) {
      const headers = { authorization: `Bearer ${token}` };
      super(address, { headers, handshakeTimeout: HANDSHAKE_MS, maxPayload: RELAY_LIMITS.messageBytes });
    }
  }
  const doc = new Doc();
  const provider = new WebsocketProvider(url.replace(/^http/, "ws") + STORES_PATH, `${storeId}/live`, doc, {
    WebSocketPolyfill: AuthorizedSocket as never,
    // BroadcastChannel would join the providers of one process without asking the relay.
    disableBc: true,
  });
  const close = (cause?: unknown): void => {
    listener.onClose(new MasreadError("FAILED", `The live connection to the relay at ${url} closed.`, { cause }));
  };
  // The provider's handlers run inside a socket event, where a malformed message would end the process.
  provider.messageHandlers = provider.messageHandlers.map((handle) => (...message) => {
    try {
      handle(...message);
    } catch (cause) {
      close(cause);
    }
  });
  doc.getArray(ANNOUNCEMENTS).observe(({ changes }) => {
    for (const { insert } of changes.delta) {
      if (Array.isArray(insert)) for (const pack of insert) listener.onPack(Pack.parse(pack));
    }
  });
  // Whatever arrived before the connection was made is not announced on it.
  provider.on("sync", (synced) => synced && listener.onPack([]));
  provider.on("connection-close", () => close());
  return () => {
    provider.destroy();
    doc.destroy();
  };
}
