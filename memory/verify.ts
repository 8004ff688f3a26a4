import { codeOf } from "../errors.ts";
import type { CallOptions } from "../progress.ts";
import { damageIn, FILES, findDamage, fittingKeys, problemsOf } from "../store/index.ts";
import type { Damage, Problem } from "../store/index.ts";
import type { Replica } from "./replica.ts";
import { totals } from "./status.ts";
import type { Totals } from "./status.ts";

export interface VerifyOptions extends CallOptions {
  /** Restore what is damaged: from the fragments that are whole, the relay, and the notes' sources. */
  repair?: boolean;
}

/** When the database cannot give the totals, they are 0, and the digest is empty. */
export interface VerifyResult extends Totals {
  /** Whether there are no problems, and nothing was lost. */
  ok: boolean;
  /** The damage that is there now. */
  problems: Problem[];
  /** After a repair: what it did, what it found nowhere, and the folder that keeps the damaged bytes of that. */
  repair?: { done: string[]; lost: string[]; kept: string | null };
}

export interface Examined extends Damage {
  /** With this, nothing else could be checked. */
  key?: Problem;
}

function whyShut({ path }: Replica, error: unknown): Examined {
  const none = { database: [], roll: [], missing: [], blocks: [] };
  const message = codeOf(error) === "WRONG_KEY" ? "Its record of the key is damaged." : damageIn(error);
  if (fittingKeys(path)) return { ...none, database: [{ where: FILES.database, message }] };
  if (process.env["MASREAD_KEY"]) throw error;
  return { ...none, key: { where: FILES.key, message: "It is missing, damaged, or another store's." } };
}

export async function examine(replica: Replica, options: CallOptions): Promise<Examined> {
  const failure = replica.tryOpening();
  return failure ? whyShut(replica, failure) : findDamage(replica.store, options);
}

export function verdictOf(replica: Replica, examined: Examined): VerifyResult {
  const problems = examined.key ? [examined.key] : problemsOf(examined);
  try {
    return { ...totals(replica), ok: problems.length === 0, problems };
  } catch (error) {
    if (problems.length === 0) throw error;
    return { notes: 0, fragments: 0, digest: "", ok: false, problems };
  }
}
