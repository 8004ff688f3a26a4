import { LIMITS } from "../limits.ts";

/** What a relay accepts unless its operator says otherwise. Input past one is refused with `LIMIT_EXCEEDED`. */
export const RELAY_LIMITS = {
  /** The body of one request, a block aside. The largest fragment fits. */
  messageBytes: 17 * 2 ** 20,
  /** One sealed block. */
  blockBytes: LIMITS.blockBytes,
  /** All headers, payloads and blocks of one store. Retractions and purges may go a tenth past it. */
  quotaBytes: 100e9,
  /** Of one token at one relay process. A client that is past it waits, and goes on. */
  requestsPerSecond: 500,
  /** The tokens of one store. */
  tokens: 10_000,
  /** One WebSocket message from a client. The stock client sends a few dozen bytes. */
  socketMessageBytes: 64 * 2 ** 10,
  /** A connection that carries no byte for this long is closed. */
  idleMs: 75_000,
};

export type RelayLimits = typeof RELAY_LIMITS;
