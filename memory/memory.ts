import { toMasreadError } from "../errors.ts";
import type { CallOptions } from "../progress.ts";
import type { Intake, SyncReport } from "../sync/index.ts";
import type { Input } from "../writers/index.ts";
import { activity, changes } from "./activity.ts";
import type { Activity } from "./activity.ts";
import { add } from "./add.ts";
import type { AddOptions, AddResult } from "./add.ts";
import { ask, recall } from "./ask.ts";
import type { AskOptions, AskResult, RecallOptions, RecallResult } from "./ask.ts";
import { Calls } from "./calls.ts";
import type { MemoryOptions } from "./calls.ts";
import { count, overlap } from "./counts.ts";
import type { CountResult, GroupOptions, OverlapResult } from "./counts.ts";
import { doctor } from "./doctor.ts";
import type { DoctorResult } from "./doctor.ts";
import { download, encode } from "./encode.ts";
import type { EncodeOptions, EncodeResult } from "./encode.ts";
import { exportTo, importFrom, merge } from "./exchange.ts";
import type { ExportOptions, ExportResult, MergeResult } from "./exchange.ts";
import { findings } from "./findings.ts";
import type { FindingsResult } from "./findings.ts";
import type { AddInput } from "./input.ts";
import { invite, invites, revoke } from "./invites.ts";
import type { InviteOptions, InviteResult, InvitesResult } from "./invites.ts";
import { join } from "./join.ts";
import type { JoinOptions, JoinResult } from "./join.ts";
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
import { repair } from "./repair.ts";
import { sense } from "./sense.ts";
import type { SenseOptions, SenseResult } from "./sense.ts";
import { sketch } from "./sketch.ts";
import type { SketchOptions, SketchResult } from "./sketch.ts";
import { stateCalls } from "./state.ts";
import type { StateCalls } from "./state.ts";
import { init, status } from "./status.ts";
import type { InitOptions, StatusResult } from "./status.ts";
import { streams } from "./streams.ts";
import type { StreamsResult } from "./streams.ts";
import { sync } from "./sync.ts";
import type { BlockOptions, SyncOptions } from "./sync.ts";
import { examine, verdictOf } from "./verify.ts";
import type { VerifyOptions, VerifyResult } from "./verify.ts";

/** One replica, open. Calls may overlap, and other processes may use the same folder. */
export class Memory {
  readonly #calls: Calls;
  readonly state: StateCalls = stateCalls((work) => this.#calls.run(work));

  constructor(options: MemoryOptions) {
    this.#calls = new Calls(options);
  }

  get path(): string {
    return this.#calls.replica.path;
  }

  /** Whether the store has been made. */
  get exists(): boolean {
    return this.#calls.replica.exists;
  }

  /** Makes the store, or changes its settings. */
  init(options: InitOptions = {}): Promise<StatusResult> {
    return this.#calls.run((replica) => init(replica, options));
  }

  /** Stores a note, many notes, or files. When it resolves, they are durable. */
  add(input: AddInput, options: AddOptions = {}): Promise<AddResult> {
    return this.#calls.withModel((replica) => this.#calls.behind?.add(input, options) ?? add(replica, input, options));
  }

  /** Brings the embedder and the language model to this machine. It does not load the language model. */
  download(options: CallOptions = {}): Promise<void> {
    return this.#calls.run((replica) => download(replica, options));
  }

  /** Fetches and loads the models, and makes the vectors and the blocks that are lacking, within the disk budget. */
  encode(options: EncodeOptions = {}): Promise<EncodeResult> {
    return this.#calls.withModel((replica) => encode(replica, options));
  }

  /** The notes that a question routes to. It never loads the language model. */
  recall(question: string, options: RecallOptions = {}): Promise<RecallResult> {
    return this.#calls.run((replica) => recall(replica, question, options));
  }

  ask(question: string, options: AskOptions = {}): Promise<AskResult> {
    return this.#calls.withModel((replica) => ask(replica, question, options));
  }

  list(options: ListOptions = {}): Promise<ListResult> {
    return this.#calls.run(({ store }) => list(store, options));
  }

  /** A note, live or not. Any unique prefix is an id. */
  show(id: string, options: ScopeOptions = {}): Promise<ShowResult> {
    return this.#calls.run(({ store }) => show(store, id, options));
  }

  /** The versions of a note, through its replacements. */
  history(id: string, options: ScopeOptions = {}): Promise<HistoryOfNote> {
    return this.#calls.run(({ store }) => history(store, id, options));
  }

  /** Takes notes, or a whole stream, out of routes, counts and answers. */
  forget(target: string | string[] | { stream: string }, options: ForgetOptions = {}): Promise<ForgetResult> {
    return this.#calls.run((replica) => forget(replica.exists ? replica.writable() : replica.store, target, options));
  }

  /** Counts the distinct identities in files or streams of bytes, into a stream of the store. */
  sketch(inputs: Input | Input[], options: SketchOptions): Promise<SketchResult> {
    return this.#calls.run((replica) => sketch(replica, inputs, options));
  }

  /** The distinct count of the union. Each of `streams` is `STREAM` or `STREAM:GROUP`. */
  count(streams: string | string[], options: GroupOptions = {}): Promise<CountResult> {
    return this.#calls.run(({ store }) => count(store, streams, options));
  }

  overlap(first: string, second: string, options: GroupOptions = {}): Promise<OverlapResult> {
    return this.#calls.run(({ store }) => overlap(store, first, second, options));
  }

  /** Every stream with its count, and the overlaps among the largest. */
  streams(): Promise<StreamsResult> {
    return this.#calls.run(({ store }) => streams(store));
  }

  /** Finds the anomalies in time series, from files or live streams, and stores a finding for each. */
  sense(inputs: Input | Input[], options: SenseOptions = {}): Promise<SenseResult> {
    return this.#calls.withModel((replica) => sense(replica, inputs, options));
  }

  /** The live notes that `sense` wrote. */
  findings(options: ListOptions = {}): Promise<FindingsResult> {
    return this.#calls.run((replica) => findings(replica, options));
  }

  status(): Promise<StatusResult> {
    return this.#calls.run((replica) => status(replica, this.#calls.background?.error?.message));
  }

  /** Checks the install, the folders, the memory and the network. What fails is reported in the result, not thrown. */
  doctor(options: CallOptions = {}): Promise<DoctorResult> {
    return this.#calls.run((replica) => doctor(replica, options));
  }

  activity(): Promise<Activity> {
    return activity(this.#calls);
  }

  /** Yields at once, and soon after any process changes the store, or this memory's activity or sync state changes. */
  changes({ signal }: CallOptions = {}): AsyncGenerator<void> {
    return changes(this.#calls, signal);
  }

  /** When it resolves, the relay durably holds all that was written before, but for what it lists as `refused`. */
  sync(options: SyncOptions = {}): Promise<SyncReport> {
    const signal = options.watch ? this.#calls.untilClosing(options.signal) : options.signal;
    return this.#calls.withoutSync((replica) => sync(replica, { ...options, signal }));
  }

  invite(options: InviteOptions = {}): Promise<InviteResult> {
    return this.#calls.run((replica) => invite(replica, options));
  }

  /** The invites that this replica may revoke. */
  invites(options: CallOptions = {}): Promise<InvitesResult> {
    return this.#calls.run((replica) => invites(replica, options));
  }

  /** Ends the access to the relay of an invite, and of those that were made with it. */
  revoke(id: string, options: CallOptions = {}): Promise<{ revoked: number }> {
    return this.#calls.run((replica) => revoke(replica, id, options));
  }

  /** Makes this folder a replica of the invite's store, and syncs. Notes that are here are carried over. */
  join(line: string, options: JoinOptions = {}): Promise<JoinResult> {
    return this.#calls.withoutSync((replica) => replica.engines.using(() => join(replica, line, options)));
  }

  export(file: string, options: ExportOptions = {}): Promise<ExportResult> {
    return this.#calls.run((replica) => exportTo(replica, file, options));
  }

  import(file: string, options: BlockOptions = {}): Promise<Intake> {
    return this.#calls.withModel((replica) => importFrom(replica, file, options));
  }

  merge(folder: string, options: BlockOptions = {}): Promise<MergeResult> {
    return this.#calls.withModel((replica) => merge(replica, folder, options));
  }

  /** Checks every hash, signature and seal. Damage is reported in the result, not thrown. */
  verify(options: VerifyOptions = {}): Promise<VerifyResult> {
    if (options.repair)
      return this.#calls.withoutSync((replica) => replica.engines.using(() => repair(replica, options)));
    return this.#calls.run(async (replica) => verdictOf(replica, await examine(replica, options)));
  }

  /** Waits for the calls under way, then frees the model and the database. */
  close(): Promise<void> {
    return this.#calls.close();
  }
}

export async function openMemory(options: MemoryOptions = {}): Promise<Memory> {
  try {
    return new Memory(options);
  } catch (error) {
    throw toMasreadError(error);
  }
}
