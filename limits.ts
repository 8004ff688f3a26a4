/** Every limit on what users bring. Input past one is refused with `LIMIT_EXCEEDED`. Sizes are in bytes of UTF-8. */
export const LIMITS = {
  /** One text or record before it is split, and one file that has to be parsed whole (Markdown, text, JSON). */
  textBytes: 64 * 2 ** 20,
  /** One Markdown file. Its parser holds several objects for each line. */
  markdownLines: 500_000,
  /** A subject, scope, writer or ref. */
  labelBytes: 1024,
  routeByBytes: 16 * 2 ** 10,
  questionBytes: 4000,
  /** Notes that one `recall` or `ask` may route to. */
  routedNotes: 1000,
  /** A fragment's header. A purge lists fragment ids in it, and a retraction note ids. */
  headerBytes: 256 * 2 ** 10,
  /** A fragment's sealed payload. */
  payloadBytes: 16 * 2 ** 20,
  /** A fragment's sealed KV block. */
  blockBytes: 2 ** 30,
} as const;
