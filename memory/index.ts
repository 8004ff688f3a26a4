export { READ_MODES } from "../reader/index.ts";
export type { ReadMode, Readout, Step, Trace } from "../reader/index.ts";
export type { AddOptions, AddResult } from "./add.ts";
export type { AskOptions, AskResult, RecallOptions, RecallResult } from "./ask.ts";
export type { Check, DoctorResult } from "./doctor.ts";
export type { EncodeOptions, EncodeResult, Estimate } from "./encode.ts";
export type { AddInput, FilesInput, NoteInput } from "./input.ts";
export { openMemory } from "./memory.ts";
export type { Memory } from "./memory.ts";
export type { MemoryOptions } from "./calls.ts";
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
export type { CountResult, GroupOptions, OverlapFigures, OverlapResult } from "./counts.ts";
export type { SketchOptions, SketchResult } from "./sketch.ts";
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
export type { BlockOptions, SyncOptions } from "./sync.ts";
export type { WatchOptions } from "./background.ts";
export type { InviteOptions, InviteResult, InvitesResult } from "./invites.ts";
export type { FindingView, SenseOptions, SenseResult } from "./sense.ts";
export type { Activity } from "./activity.ts";
export type { FindingsResult, StoredFinding } from "./findings.ts";
export type { StreamsResult } from "./streams.ts";
