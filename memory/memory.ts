import { z } from "zod";
import { MasreadError, toMasreadError } from "../errors.ts";
import { fetchModel } from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import { revokeInvite } from "../sync/index.ts";
import type { Intake, SyncReport } from "../sync/index.ts";
import type { Input } from "../writers/index.ts";
import { changesOf } from "./activity.ts";
import type { Activity } from "./activity.ts";
import { add } from "./add.ts";
import type { AddOptions, AddResult } from "./add.ts";
import { ask, recall } from "./ask.ts";
import type { AskOptions, AskResult, RecallOptions, RecallResult } from "./ask.ts";
import { Behind } from "./behind.ts";
import { count, overlap, sketch } from "./counts.ts";
import type { CountResult, GroupOptions, OverlapResult, SketchOptions, SketchResult } from "./counts.ts";
import { encode } from "./encode.ts";
import type { EncodeOptions, EncodeResult } from "./encode.ts";
import { isAbsent } from "./engines.ts";
import { findings } from "./findings.ts";
import type { FindingsResult } from "./findings.ts";
import type { AddInput } from "./input.ts";
import { exportTo, importFrom, merge } from "./exchange.ts";
import type { ExportOptions, ExportResult, MergeResult } from "./exchange.ts";
import { join } from "./join.ts";
import type { JoinOptions, JoinResult } from "./join.ts";
import { Meanings } from "./meaning.ts";
import { forget, history, list, show } from "./notes.ts";
import type {
  ForgetOptions,
  ForgetResult,
  HistoryOfNote,
  ListOptions,
  ListResult,
  ScopeOptions,
  ShowResult,
} from "./notes.ts";
import { checked } from "./options.ts";
import { repair } from "./repair.ts";
import { Replica } from "./replica.ts";
import { sense } from "./sense.ts";
import type { SenseOptions, SenseResult } from "./sense.ts";
import { stateCalls } from "./state.ts";
import type { StateCalls } from "./state.ts";
import { init, status } from "./status.ts";
import type { InitOptions, StatusResult } from "./status.ts";
import { streams } from "./streams.ts";
import type { StreamsResult } from "./streams.ts";
import { BackgroundSync, invite, invites, sync } from "./sync.ts";
import type { BlockOptions, InviteOptions, InviteResult, InvitesResult, SyncOptions, WatchOptions } from "./sync.ts";
import { examine, verdictOf } from "./verify.ts";
import type { VerifyOptions, VerifyResult } from "./verify.ts";

/** How soon a watching memory notices that another process has given its store a relay. */
const FOLLOW_MS = 1000;

const IdleTime = z.union([z.number().min(0), z.literal(Infinity)]).optional();

export interface MemoryOptions {
  /** The store's folder. By default `MASREAD_STORE`, else the nearest `.masread` upwards, else a new one. */
  path?: string;
  /** The model for this handle, and for the store if it is new. By default `MASREAD_MODEL`, else the store's. */
  model?: string;
  /** With `false`, a missing store is made only by the first write, and reading it fails with `NO_STORE`. */
  create?: boolean;
  /** With `false`, only `download` and `encode` fetch a model. Other calls do without one that is not on this machine, or fail at once. */
  download?: boolean;
  /** With `false`, this handle makes and uses no vectors, whatever the store's setting. `MASREAD_MEANING=off` does the same. */
  meaning?: boolean;
  /** `add` answers once its notes are durable, and their blocks are made in the background until the memory is closed. */
  encodeBehind?: boolean;
  /** The model is unloaded when no call has needed it for this long. The default is ten minutes. */
  idleMs?: number;
  /** Work as a replica with a read-only invite does: write no note, stream or value, and keep new blocks local. It makes no store. */
  readOnly?: boolean;
  /** Stay in sync with the store's relay until the memory is closed. */
  watch?: boolean | WatchOptions;
}

/** One replica, open. Calls may overlap, and other processes may use the same folder. */
export class Memory {
  readonly #replica: Replica;
  readonly #running = new Set<Promise<unknown>>();
  readonly #background: BackgroundSync | undefined;
  readonly #behind: Behind | undefined;
  readonly #closing = new AbortController();
  readonly #following: NodeJS.Timeout | undefined;
  /** The calls under way for which the background sync rests. */
  #resting = 0;
  readonly state: StateCalls = stateCalls((work) => this.#run(work));

  constructor({ path, model, create = true, download, meaning, encodeBehind, idleMs, readOnly, watch }: MemoryOptions) {
    if (path === "") throw new MasreadError("INVALID_INPUT", "The store's path is empty.");
    this.#replica = new Replica(path, model, {
      download,
      meaning,
      readOnly,
      idleMs: checked(IdleTime, idleMs, "idleMs"),
    });
    if (create && !readOnly) this.#replica.create();
    if (encodeBehind) this.#behind = new Behind(this.#replica, this.#closing.signal);
    if (!watch) return;
    this.#background = new BackgroundSync(this.#replica, watch === true ? {} : watch);
    this.#background.start();
    // A store that cannot be opened fails the next call, which has someone to tell.
    this.#following = setInterval(() => void this.#follow().catch(() => {}), FOLLOW_MS).unref();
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
    return this.#withModel((replica) => this.#behind?.add(input, options) ?? add(replica, input, options));
  }

  /** Brings the embedder and the language model to this machine. It does not load the language model. */
  download(options: CallOptions = {}): Promise<void> {
    return this.#run(async (replica) => {
      await new Meanings(replica, { ...options, insist: true }).embedder();
      await fetchModel(replica.model, options);
    });
  }

  /** Fetches and loads the models, and makes the vectors and the blocks that are lacking, within the disk budget. */
  encode(options: EncodeOptions = {}): Promise<EncodeResult> {
    return this.#withModel((replica) => encode(replica, options));
  }

  /** The notes that a question routes to. It never loads the language model. */
  recall(question: string, options: RecallOptions = {}): Promise<RecallResult> {
    return this.#run((replica) => recall(replica, question, options));
  }

  ask(question: string, options: AskOptions = {}): Promise<AskResult> {
    return this.#withModel((replica) => ask(replica, question, options));
  }

  list(options: ListOptions = {}): Promise<ListResult> {
    return this.#run(({ store }) => list(store, options));
  }

  /** A note, live or not. Any unique prefix is an id. */
  show(id: string, options: ScopeOptions = {}): Promise<ShowResult> {
    return this.#run(({ store }) => show(store, id, options));
  }

  /** The versions of a note, through its replacements. */
  history(id: string, options: ScopeOptions = {}): Promise<HistoryOfNote> {
    return this.#run(({ store }) => history(store, id, options));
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

  /** Every stream with its count, and the overlaps among the largest. */
  streams(): Promise<StreamsResult> {
    return this.#run(({ store }) => streams(store));
  }

  /** Finds the anomalies in time series, from files or live streams, and stores a finding for each. */
  sense(inputs: Input | Input[], options: SenseOptions = {}): Promise<SenseResult> {
    return this.#withModel((replica) => sense(replica, inputs, options));
  }

  /** The live notes that `sense` wrote. */
  findings(options: ListOptions = {}): Promise<FindingsResult> {
    return this.#run((replica) => findings(replica, options));
  }

  status(): Promise<StatusResult> {
    return this.#run((replica) => status(replica, this.#background?.error?.message));
  }

  activity(): Promise<Activity> {
    return this.#run(async ({ engines, model }) => ({
      model: engines.state !== "loaded" && (await isAbsent(model)) ? "absent" : engines.state,
      encoding: this.#behind?.backlog ?? 0,
      encodingError: this.#behind?.error,
    }));
  }

  /** Yields at once, and soon after any process changes the store, or this memory's activity or sync state changes. */
  changes({ signal }: CallOptions = {}): AsyncGenerator<void> {
    const look = (replica: Replica): string =>
      [
        replica.exists && replica.store.db.revision,
        replica.engines.state,
        this.#behind?.backlog,
        this.#background?.error?.message,
      ].join();
    return changesOf(() => this.#run(look), this.#untilClosing(signal));
  }

  /** When it resolves, the relay durably holds all that was written before, but for what it lists as `refused`. */
  sync(options: SyncOptions = {}): Promise<SyncReport> {
    const signal = options.watch ? this.#untilClosing(options.signal) : options.signal;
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
    return this.#instead((replica) => replica.engines.using(() => join(replica, line, options)));
  }

  export(file: string, options: ExportOptions = {}): Promise<ExportResult> {
    return this.#run((replica) => exportTo(replica, file, options));
  }

  import(file: string, options: BlockOptions = {}): Promise<Intake> {
    return this.#withModel((replica) => importFrom(replica, file, options));
  }

  merge(folder: string, options: BlockOptions = {}): Promise<MergeResult> {
    return this.#withModel((replica) => merge(replica, folder, options));
  }

  /** Checks every hash, signature and seal. Damage is reported in the result, not thrown. */
  verify(options: VerifyOptions = {}): Promise<VerifyResult> {
    if (options.repair) return this.#instead((replica) => replica.engines.using(() => repair(replica, options)));
    return this.#run(async (replica) => verdictOf(replica, await examine(replica, options)));
  }

  /** Waits for the calls under way, then frees the model and the database. */
  async close(): Promise<void> {
    this.#closing.abort();
    clearInterval(this.#following);
    await Promise.allSettled(this.#running);
    await this.#behind?.drained();
    await this.#background?.stop();
    await this.#replica.close();
  }

  #untilClosing(signal: AbortSignal | undefined): AbortSignal {
    return AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
  }

  /** For a call that may change the relay or the store: the background sync rests meanwhile, and then starts afresh. */
  #instead<Result>(work: (replica: Replica) => Promise<Result>): Promise<Result> {
    return this.#run(async (replica) => {
      this.#resting++;
      await this.#background?.pause();
      return work(replica).finally(() => --this.#resting === 0 && this.#background?.start());
    });
  }

  #follow(): Promise<void> {
    return this.#run(async () => {
      if (this.#background!.outdated) await this.#background!.pause();
      if (this.#resting === 0) this.#background!.start();
    });
  }

  #withModel<Result>(work: (replica: Replica) => Promise<Result>): Promise<Result> {
    return this.#run((replica) => replica.engines.using(() => work(replica)));
  }

  /** Another process may have put a new store at the path. What is written to the old one would never be seen again. */
  async #current(): Promise<Replica> {
    if (this.#replica.displaced) {
      await this.#background?.pause();
      if (this.#replica.displaced) this.#replica.closeStore();
    }
    return this.#replica;
  }

  async #run<Result>(work: (replica: Replica) => Result | Promise<Result>): Promise<Result> {
    if (this.#closing.signal.aborted) throw new MasreadError("CLOSED", "This memory is closed.");
    const running = this.#current().then(work);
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
