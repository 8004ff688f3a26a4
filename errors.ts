/** Why a call failed. The codes are stable; the messages are for people. */
export type ErrorCode =
  /** The arguments or a user's file cannot be used as they are. */
  | "INVALID_INPUT"
  /** Input is past one of the limits in `limits.ts`. */
  | "LIMIT_EXCEEDED"
  /** No note, or more than one, goes by that id. */
  | "NOT_FOUND"
  /** Replicas wrote things that cannot both hold, and someone has to choose. */
  | "CONFLICT"
  | "NO_STORE"
  /** The key is not the store's, or the relay refuses the token. */
  | "WRONG_KEY"
  /** This replica joined with a read-only invite. */
  | "READ_ONLY"
  /** Stored or received bytes fail their hash, signature or seal. */
  | "DAMAGED"
  /** The data was written by a later release. It is left untouched. */
  | "NEWER_FORMAT"
  | "DISK_FULL"
  /** The model cannot be fetched or loaded. */
  | "MODEL_UNAVAILABLE"
  | "MODEL_UNSUPPORTED"
  /** A note has neither a block for this model nor a source to make one from. */
  | "MODEL_MISMATCH"
  | "ABORTED"
  | "CLOSED"
  /** The operating system or a library failed; `cause` holds its error. */
  | "FAILED";

/** The one error class that the library throws. */
export class MasreadError extends Error {
  override readonly name = "MasreadError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node and SQLite put on their errors. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export const REPAIR_ADVICE = "Run `masread verify --repair`.";

/** Damage to the store itself, as opposed to something that was received. */
export function damaged(what: string, cause?: unknown): MasreadError {
  return new MasreadError("DAMAGED", `${what} ${REPAIR_ADVICE}`, { cause });
}

export function newerFormat(what: string, format: number | string): MasreadError {
  return new MasreadError("NEWER_FORMAT", `${what} has format ${format}, which needs a later masread.`);
}

const FOLDER_ADVICE =
  "Make it writable, or name another folder: --store for a store, MASREAD_CACHE for models, TMPDIR for temporary files.";

function refusalOf({ code, path, syscall }: NodeJS.ErrnoException): string | undefined {
  if (path === undefined) return undefined;
  if (code === "EACCES" || code === "EPERM") return `Cannot use ${path}: it is read-only, or closed to this user.`;
  if (code === "EROFS") return `Cannot use ${path}: its file system is read-only.`;
  // That is how Node's recursive mkdir reports a read-only file system.
  if (code === "ENOENT" && syscall === "mkdir") return `Cannot make ${path}: its file system is read-only, or gone.`;
  return undefined;
}

export function toMasreadError(cause: unknown): MasreadError {
  if (cause instanceof MasreadError) return cause;
  const code = codeOf(cause) ?? "";
  if (cause instanceof Error && ["AbortError", "TimeoutError"].includes(cause.name)) {
    return new MasreadError("ABORTED", "Stopped before the end. What was already stored is kept.", { cause });
  }
  // SQLite reports that it could not grow the index of its log as an I/O error.
  if (["ENOSPC", "EDQUOT", "EFBIG", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"].includes(code)) {
    return new MasreadError("DISK_FULL", "The disk is full. What was already stored is kept.", { cause });
  }
  const refusal = cause instanceof Error && refusalOf(cause);
  if (refusal) return new MasreadError("FAILED", `${refusal} ${FOLDER_ADVICE}`, { cause });
  if (/^SQLITE_(READONLY|CANTOPEN)/.test(code)) {
    const why = `The store's database is read-only, or closed to this user (${messageOf(cause)}).`;
    return new MasreadError("FAILED", `${why} Make its files writable, or work on a copy of its folder.`, { cause });
  }
  if (["ENOMEM", "SQLITE_NOMEM"].includes(code) || messageOf(cause) === "Array buffer allocation failed") {
    return new MasreadError("FAILED", "There is too little memory. Free some, or raise the limit.", { cause });
  }
  if (code.startsWith("SQLITE_CORRUPT") || code === "SQLITE_NOTADB") {
    return damaged(`The store's database is damaged (${messageOf(cause)}).`, cause);
  }
  return new MasreadError("FAILED", messageOf(cause), { cause });
}

/** For data that can be done without: damage to it must not stop the rest. `verify` is what reports it. */
export function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) !== "DAMAGED") throw error;
    return undefined;
  }
}

/** For upkeep that can wait: a full, read-only or busy disk must not fail the call that it rides on. */
export function unlessRefused(upkeep: () => void): void {
  try {
    upkeep();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
  }
}
