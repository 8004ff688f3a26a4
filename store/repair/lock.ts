import { join } from "node:path";
import { codeOf, MasreadError } from "../../errors.ts";
import { FILES } from "../folder.ts";
import { connect } from "../sqlite.ts";

/** A repair may hold up the event loop for minutes, so its lock is the system's, which needs no heartbeat. */
export async function repairingAlone<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  const lock = connect(join(folder, FILES.repairLock), { timeout: 0 });
  try {
    try {
      lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    } catch (cause) {
      if (codeOf(cause) !== "SQLITE_BUSY") throw cause;
      throw new MasreadError("FAILED", "Another repair of this store is under way.", { cause });
    }
    return await work();
  } finally {
    lock.close();
  }
}
