import { MasreadError, toMasreadError } from "../errors.ts";
import { fetchModel } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import { revokeInvite } from "../sync/index.ts";
import type { Intake, SyncReport } from "../sync/index.ts";
import type { Input, SeriesInput } from "../writers/index.ts";
import { add } from "./add.ts";
import type { AddOptions, AddResult } from "./add.ts";
import { ask, recall } from "./ask.ts";
import type { AskOptions, AskResult, RecallOptions, RecallResult } from "./ask.ts";
import { count, overlap, sketch } from "./counts.ts";
import type { CountResult, GroupOptions, OverlapResult, SketchOptions, SketchResult } from "./counts.ts";
import { encode } from "./encode.ts";
import type { EncodeOptions, EncodeResult } from "./encode.ts";
import type { AddInput } from "./input.ts";
import { exportTo, importFrom, merge } from "./exchange.ts";
import type { ExportOptions, ExportResult, MergeResult } from "./exchange.ts";
import { join } from "./join.ts";
import type { JoinOptions, JoinResult } from "./join.ts";
import { forget, list, show } from "./notes.ts";
import type { ForgetOptions, ForgetResult, ListOptions, ListResult, ShowResult } from "./notes.ts";
import { Replica } from "./replica.ts";
import { sense } from "./sense.ts";
import type { SenseOptions, SenseResult } from "./sense.ts";
import { stateCalls } from "./state.ts";
import type { StateCalls } from "./state.ts";
import { init, status, verify } from "./status.ts";
import type { InitOptions, StatusResult, VerifyResult } from "./status.ts";
import { BackgroundSync, invite, invites, sync } from "./sync.ts";
import type { BlockOptions, InviteOptions, InviteResult, InvitesResult, SyncOptions, WatchOptions } from "./sync.ts";

export interface MemoryOptions {
  /** The store's folder. By default `MASREAD_STORE`, else the nearest `.masread` upwards, else a new one. */
  path?: string;
  /** The model for this handle, and for the store if it is new. By default `MASREAD_MODEL`, else the store's. */
  model?: string;
  /** With `false`, a missing store is made only by the first write, and reading it fails with `NO_STORE`. */
  create?: boolean;
  /** With `false`, only `encode` downloads a model. Other calls do without one that is not on this machine, or fail at once. */
  download?: boolean;
  /** Stay in sync with the store's relay until the memory is closed. */
  watch?: boolean | WatchOptions;
}

/** One replica, open. Calls may overlap, and other processes may use the same folder. */
export class Memory {
  readonly #replica: Replica;
  readonly #running = new Set<Promise<unknown>>();
  readonly #background: BackgroundSync | undefined;
  readonly #closing = new AbortController();
  readonly state: StateCalls = stateCalls((work) => this.#run(work));

  constructor({ path, model, create = true, download, watch }: MemoryOptions) {
    if (path === "") throw new MasreadError("INVALID_INPUT", "The store's path is empty.");
    this.#replica = new Replica(path, model, { download });
    if (create) this.#replica.create();
    if (watch) this.#background = new BackgroundSync(this.#replica, watch === true ? {} : watch);
    this.#background?.start();
  }

  get path(): string {
    return this.#replica.path;
  }

  /** Whether the store has been made. */
  get exists(): boolean {
    return this.#replica.exists;
  }

  /** Makes the store, or changes its settings. */
  init(options: InitOptions = {}): Promise<StatusResult> {
    return this.#run((replica) => init(replica, options));
  }

  /** Stores a note, many notes, or files. When it resolves, they are durable. */
  add(input: AddInput, options: AddOptions = {}): Promise<AddResult> {
    return this.#run((replica) => add(replica, input, options));
  }

  /** Fetches and loads the model, and makes the blocks that are lacking, within the disk budget. */
  encode(options: EncodeOptions = {}): Promise<EncodeResult> {
    return this.#run(async (replica) => {
      if (!replica.download && replica.exists) await fetchModel(replica.model, options);
      return encode(replica, options);
    });
  }

  /** The notes that a question routes to. It never loads the model. */
  recall(question: string, options: RecallOptions = {}): Promise<RecallResult> {
    return this.#run((replica) => recall(replica, question, options));
  }

  ask(question: string, options: AskOptions = {}): Promise<AskResult> {
    return this.#run((replica) => ask(replica, question, options));
  }

  list(options: ListOptions = {}): Promise<ListResult> {
    return this.#run(({ store }) => list(store, options));
  }

  /** A note, live or not. Any unique prefix is an id. */
  show(id: string): Promise<ShowResult> {
    return this.#run(({ store }) => show(store, id));
  }

  /** Takes notes, or a whole stream, out of routes, counts and answers. */
  forget(target: string | string[] | { stream: string }, options: ForgetOptions = {}): Promise<ForgetResult> {
    return this.#run((replica) => forget(replica.exists ? replica.writable() : replica.store, target, options));
  }

  /** Counts the distinct identities in files or streams of bytes, into a stream of the store. */
  sketch(inputs: Input | Input[], options: SketchOptions): Promise<SketchResult> {
    return this.#run((replica) => sketch(replica, inputs, options));
  }

  /** The distinct count of the union. Each of `streams` is `STREAM` or `STREAM:GROUP`. */
  count(streams: string | string[], options: GroupOptions = {}): Promise<CountResult> {
    return this.#run(({ store }) => count(store, streams, options));
  }

  overlap(first: string, second: string, options: GroupOptions = {}): Promise<OverlapResult> {
    return this.#run(({ store }) => overlap(store, first, second, options));
  }

  /** Finds the anomalies in time series, from files or live streams, and stores a finding for each. */
  sense(inputs: SeriesInput | SeriesInput[], options: SenseOptions = {}): Promise<SenseResult> {
    return this.#run((replica) => sense(replica, inputs, options));
  }

  status(): Promise<StatusResult> {
    return this.#run((replica) => status(replica, this.#background?.error?.message));
  }

  /** When it resolves, the relay durably holds all that was written before, but for what it lists as `refused`. */
  sync(options: SyncOptions = {}): Promise<SyncReport> {
    const signal = options.watch
      ? AbortSignal.any([this.#closing.signal, ...(options.signal ? [options.signal] : [])])
      : options.signal;
    return this.#instead((replica) => sync(replica, { ...options, signal }));
  }

  invite(options: InviteOptions = {}): Promise<InviteResult> {
    return this.#run((replica) => invite(replica, options));
  }

  /** The invites that this replica may revoke. */
  invites(options: CallOptions = {}): Promise<InvitesResult> {
    return this.#run((replica) => invites(replica, options));
  }

  /** Ends the access to the relay of an invite, and of those that were made with it. */
  revoke(id: string, options: CallOptions = {}): Promise<{ revoked: number }> {
    return this.#run(async ({ store }) => ({ revoked: await revokeInvite(store, id, options) }));
  }

  /** Makes this folder a replica of the invite's store, and syncs. Notes that are here are carried over. */
  join(line: string, options: JoinOptions = {}): Promise<JoinResult> {
    return this.#instead((replica) => join(replica, line, options));
  }

  export(file: string, options: ExportOptions = {}): Promise<ExportResult> {
    return this.#run((replica) => exportTo(replica, file, options));
  }

  import(file: string, options: BlockOptions = {}): Promise<Intake> {
    return this.#run((replica) => importFrom(replica, file, options));
  }

  merge(folder: string, options: BlockOptions = {}): Promise<MergeResult> {
    return this.#run((replica) => merge(replica, folder, options));
  }

  /** Checks every hash, signature and seal. Damage is reported in the result, not thrown. */
  verify(options: CallOptions = {}): Promise<VerifyResult> {
    return this.#run((replica) => verify(replica, options));
  }

  /** Waits for the calls under way, then frees the model and the database. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
    await this.#background?.stop();
    await this.#replica.close();
  }

  /** For a call that may change the relay or the store: the background sync rests meanwhile, and then starts afresh. */
  #instead<Result>(work: (replica: Replica) => Promise<Result>): Promise<Result> {
    return this.#run(async (replica) => {
      await this.#background?.pause();
      return work(replica).finally(() => this.#background?.start());
    });
  }

  async #run<Result>(work: (replica: Replica) => Result | Promise<Result>): Promise<Result> {
    if (this.#closing.signal.aborted) throw new MasreadError("CLOSED", "This memory is closed.");
    const running = Promise.resolve(this.#replica).then(work);
    this.#running.add(running);
    try {
      return await running;
    } catch (error) {
      throw toMasreadError(error);
    } finally {
      this.#running.delete(running);
    }
  }
}

export async function openMemory(options: MemoryOptions = {}): Promise<Memory> {
  try {
    return new Memory(options);
  } catch (error) {
    throw toMasreadError(error);
  }
}
