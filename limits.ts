/** Every limit on what users bring. Input past one is refused with `LIMIT_EXCEEDED`. Sizes are in bytes of UTF-8. */
export const LIMITS = {
  /** One text or record before it is split, and one file that has to be parsed whole (Markdown, text, JSON). */
  textBytes: 64 * 2 ** 20,
  /** One text, or one row of a table. Each line takes some tens of bytes while it is split. */
  textLines: 2_000_000,
  /** One Markdown file. Its parser holds several objects for each line. */
  markdownLines: 500_000,
  /** A subject, scope, writer or ref. */
  labelBytes: 1024,
  routeByBytes: 16 * 2 ** 10,
  questionBytes: 4000,
  /** Notes that one `recall` or `ask` may route to. */
  routedNotes: 1000,
  /** Notes that are read for one list. An answer that leaves out older ones says so. */
  listedNotes: 20,
  /** Findings that one question compares. Each costs one restatement, once. */
  comparedFindings: 100,
  /** A fragment's header. A purge lists fragment ids in it, and a retraction note ids. */
  headerBytes: 256 * 2 ** 10,
  /** A fragment's sealed payload. */
  payloadBytes: 16 * 2 ** 20,
  /** A fragment's sealed KV block. */
  blockBytes: 2 ** 30,
} as const;

/** Limits on the tables and logs that any command reads. One line or row may have `LIMITS.textBytes`. */
export const TABLE_LIMITS = {
  /** Of delimited text. */
  columns: 100_000,
  /** Brackets, braces and commas outside the strings of one JSON document or line. This bounds nesting too. */
  jsonMarks: 10_000_000,
  /** What `--pattern` may spend on 64 KiB of lines. A sound one takes a few milliseconds. */
  patternSeconds: 5,
} as const;

export const LOG_LIMITS = {
  /** Groups in one pass, at up to the default number of registers. With more registers, there are that many times fewer. */
  groups: 20_000,
  /** A group's name, in characters. */
  groupLength: 512,
} as const;

export const SKETCH_LIMITS = {
  /** A sketch's registers are a power of two in this range. Each is one byte. */
  minRegisters: 16,
  maxRegisters: 65_536,
} as const;

export const ASSIGNMENT_LIMITS = {
  /** One input, in bytes. It is applied whole or not at all, so it is held in memory and stored as one batch. */
  inputBytes: 8 * 2 ** 20,
  /** Assignments in one input. */
  assignments: 200_000,
  /** One line of statements, in characters. */
  lineLength: 32_768,
} as const;

export const STATE_LIMITS = {
  /** A number's digits before the point, and again after it, when it is written out. */
  digits: 100,
  /** A variable's name, and an idempotency key, in characters. */
  nameLength: 256,
  /** A text value, in characters. */
  textLength: 16_384,
} as const;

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

/** One message of the sync protocol in either direction, and one invite. Past these it counts as malformed. */
export const MESSAGE_LIMITS = {
  /** Numbers, strings, arrays, maps and their keys. The longest list of tokens has 90,000. */
  values: 120_000,
  /** Arrays and maps within each other. The protocol needs three. */
  depth: 8,
} as const;

/** What `masread mcp` and `masread ui` accept. */
export const SERVER_LIMITS = {
  /** The body of one HTTP request. The longest text fits, however it is escaped. */
  bodyBytes: 2 * 2 ** 20,
  /** One text to remember, in characters. Longer ones are files, which `add` takes. */
  textLength: 200_000,
  /** Notes in one reply. They end up in an agent's context. */
  notes: 200,
  /** The time that one question may be given. */
  deadlineMs: 3_600_000,
} as const;

/** Limits on series. Input past one is refused with `LIMIT_EXCEEDED`. */
export const SERIES_LIMITS = {
  /** Series in one input: its value columns times its `by` values. A detector holds up to about 130 kB. */
  series: 5000,
  /** Points of one input that is not in time order. They are sorted in memory, at about 40 bytes each. */
  unorderedPoints: 10_000_000,
  /** Points of one log of an exercise. They are held in memory, at about 80 bytes each. */
  heldPoints: 4_000_000,
} as const;

/** Limits on one exercise. */
export const REPLAY_LIMITS = {
  exerciseBytes: 2 ** 20,
  /** Levels of nesting in its YAML. */
  exerciseDepth: 50,
  logs: 1000,
  /** The generator has this many names. */
  generatedLogs: 100,
  writers: 100,
  /** Each unrelated fragment is encoded, and lies on the disk three times. */
  contamination: 10_000,
} as const;
