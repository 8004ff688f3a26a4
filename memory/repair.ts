/** `verify --repair`. Each step needs the one before: the key, the database, its fragments, their blocks. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf, MasreadError, messageOf } from "../errors.ts";
import type { CallOptions } from "../progress.ts";
import {
  checkBlocks,
  claimBlocks,
  closePending,
  describeLoss,
  FILES,
  fittingKeys,
  giveUp,
  KEY_ADVICE,
  mendKey,
  missingFragments,
  problemsOf,
  rebuildDatabase,
  repairingAlone,
  setAsideBlock,
} from "../store/index.ts";
import type { HeldBlock, LiveNote } from "../store/index.ts";
import { fetchBlock, pullAgain } from "../sync/index.ts";
import { encodeNote, sourceOf } from "../writers/index.ts";
import { isAbsent } from "./engines.ts";
import type { Replica } from "./replica.ts";
import { examine, verdictOf } from "./verify.ts";
import type { VerifyResult } from "./verify.ts";

class Repair {
  readonly #replica: Replica;
  readonly #options: CallOptions;
  readonly #done: string[] = [];
  readonly #lost: string[] = [];
  /** Why the relay could not be asked. Nothing that it may hold is given up then. */
  #unreached: string | undefined;

  constructor(replica: Replica, options: CallOptions) {
    this.#replica = replica;
    this.#options = options;
  }

  async run(): Promise<VerifyResult> {
    const replica = this.#replica;
    let found = await examine(replica, this.#options);
    if (found.key && mendKey(replica.path)) {
      this.#done.push("Corrected the key file.");
      found = await examine(replica, this.#options);
    }
    if (found.key) {
      const problems = [{ ...found.key, message: `${found.key.message} ${KEY_ADVICE}` }];
      return { ...verdictOf(replica, found), problems, repair: { done: [], lost: [], kept: null } };
    }
    const sound = problemsOf(found).length === 0;
    if (found.database.length > 0) await this.#rebuild();
    else if (found.roll.length > 0) this.#rewriteRoll();
    if (!sound) await this.#restore();
    const kept = this.#unreached === undefined ? this.#conclude() : undefined;

    const verdict = verdictOf(replica, sound ? found : await examine(replica, this.#options));
    if (this.#unreached !== undefined && !verdict.ok) {
      const message = `${this.#unreached} What is missing may be there, so repair again once it answers.`;
      verdict.problems.push({ where: "the relay", message });
    }
    const repair = { done: this.#done, lost: this.#lost, kept: kept ?? null };
    return { ...verdict, ok: verdict.ok && this.#lost.length === 0, repair };
  }

  async #rebuild(): Promise<void> {
    const replica = this.#replica;
    replica.closeStore();
    const keys = fittingKeys(replica.path);
    if (!keys) throw new MasreadError("WRONG_KEY", `The key is no longer that of the store. ${KEY_ADVICE}`);
    this.#lost.push(...(await rebuildDatabase(replica.path, keys, this.#options)));
    this.#done.push(`Rebuilt the database and its index, with ${replica.store.fragments.size} fragments.`);
  }

  /** Opening the store writes it. */
  #rewriteRoll(): void {
    rmSync(join(this.#replica.path, FILES.roll));
    this.#replica.closeStore();
    this.#done.push("Wrote the roll again.");
  }

  async #restore(): Promise<void> {
    const { store } = this.#replica;
    const missing = missingFragments(store).length;
    if (missing > 0 || store.latentOnly || store.fragments.size === 0) await this.#pull();
    const fetched = missing - missingFragments(store).length;
    if (fetched > 0) this.#done.push(`Fetched ${fetched} of ${missing} missing fragments from the relay.`);
    claimBlocks(store);
    for (const { block } of await checkBlocks(store, this.#options)) await this.#restoreBlock(block);
  }

  async #pull(): Promise<void> {
    try {
      await pullAgain(this.#replica.store, this.#options);
    } catch (error) {
      if (["ABORTED", "DISK_FULL", "NEWER_FORMAT"].includes(codeOf(error) ?? "")) throw error;
      this.#unreached = messageOf(error);
    }
  }

  async #restoreBlock(block: HeldBlock): Promise<void> {
    const { store } = this.#replica;
    const note = store.notes.live(block.note);
    if (this.#unreached !== undefined && note?.card.text === undefined) return;
    setAsideBlock(store, block);
    const what = `the block of note ${block.note}`;
    if (!note) this.#done.push(`Took out the block ${block.hash}, which no live note needs.`);
    else if (await fetchBlock(store, note.id, block.model, this.#options)) {
      this.#done.push(`Fetched ${what} from the relay.`);
    } else if (sourceOf(note) === undefined) {
      this.#lost.push(
        `The block of note ${note.id}, which has no source. Import a bundle that has it, or add it again.`,
      );
    } else if (await this.#encode(note, block.model)) this.#done.push(`Made ${what} again from its source.`);
    else this.#done.push(`Took out ${what}. It is made again from its source when it is read.`);
  }

  /** A repair waits for no download, and does without a model that fails to load. */
  async #encode(note: LiveNote, model: string): Promise<boolean> {
    const replica = this.#replica;
    if (await isAbsent(replica.model)) return false;
    const engine = await replica.engine(this.#options).catch((error: unknown) => {
      if (!codeOf(error)?.startsWith("MODEL_")) throw error;
    });
    if (engine?.fingerprint !== model) return false;
    await encodeNote(replica.store, engine, note, this.#options.signal);
    return true;
  }

  #conclude(): string | undefined {
    const { store } = this.#replica;
    const missing = missingFragments(store);
    this.#lost.unshift(...missing.flatMap((fragment) => describeLoss(store, fragment) ?? []));
    const kept = closePending(store.folder, this.#lost);
    giveUp(store, missing);
    store.blocks.sweep();
    return kept;
  }
}

export function repair(replica: Replica, options: CallOptions): Promise<VerifyResult> {
  replica.refuseIfReadOnly();
  // A missing store, or a later release's, must not even gain the lock's file.
  const failure = replica.tryOpening();
  if (["NO_STORE", "NEWER_FORMAT"].includes(codeOf(failure) ?? "")) throw failure;
  return repairingAlone(replica.path, () => new Repair(replica, options).run());
}
