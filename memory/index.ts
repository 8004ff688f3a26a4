export { READ_MODES } from "../reader/index.ts";
export type { ReadMode, Readout, Step, Trace } from "../reader/index.ts";
export type { AddOptions, AddResult } from "./add.ts";
export type { AskOptions, AskResult, RecallOptions, RecallResult } from "./ask.ts";
export type { EncodeOptions, EncodeResult, Estimate } from "./encode.ts";
export type { AddInput, FilesInput, NoteInput } from "./input.ts";
export { openMemory } from "./memory.ts";
export type { Memory, MemoryOptions } from "./memory.ts";
export type {
  ForgetOptions,
  ForgetResult,
  HistoryOfNote,
  ListOptions,
  ListResult,
  ScopeOptions,
  ShowResult,
} from "./notes.ts";
export type { FilterOptions, Time } from "./options.ts";
export type { InitOptions, StatusResult } from "./status.ts";
export type { VerifyOptions, VerifyResult } from "./verify.ts";
export type { NoteView } from "./views.ts";
export type {
  CountResult,
  GroupOptions,
  OverlapFigures,
  OverlapResult,
  SketchOptions,
  SketchResult,
} from "./counts.ts";
export type {
  ApplyOptions,
  AssignOptions,
  AssignResult,
  HistoryResult,
  StateCalls,
  StateValue,
  Values,
} from "./state.ts";
export { startRelay } from "../sync/index.ts";
export type { Intake, Moved, Refusal, Relay, RelayOptions, SyncReport } from "../sync/index.ts";
export type { Carried } from "../writers/index.ts";
export type { ExportOptions, ExportResult, MergeResult } from "./exchange.ts";
export type { JoinOptions, JoinResult } from "./join.ts";
export type { BlockOptions, InviteOptions, InviteResult, InvitesResult, SyncOptions, WatchOptions } from "./sync.ts";
export type { FindingView, SenseOptions, SenseResult } from "./sense.ts";
export type { Activity } from "./activity.ts";
export type { FindingsResult, StoredFinding } from "./findings.ts";
export type { StreamsResult } from "./streams.ts";
