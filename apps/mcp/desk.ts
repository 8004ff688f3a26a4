import { setMaxListeners } from "node:events";
import { MasreadError } from "../../errors.ts";
import { LIMITS, SERVER_LIMITS } from "../../limits.ts";
import { openMemory } from "../../memory/index.ts";
import type { Activity, Memory, MemoryOptions, StatusResult } from "../../memory/index.ts";
import { canonicalLabel } from "../../writers/index.ts";
import { Download } from "./download.ts";
import type { DownloadState } from "./download.ts";
import { Lanes } from "./lanes.ts";
import type { Tool } from "./tool.ts";

/** Many clients give up after 60 seconds, whatever progress they are told of. */
const DEFAULT_DEADLINE_MS = 45_000;

export interface DeskOptions extends Pick<MemoryOptions, "path" | "model" | "create" | "idleMs" | "readOnly"> {
  /** The one scope that callers can see and change. */
  scope?: string;
  /** Stands for callers that give no name. */
  writer?: string;
  deadlineMs?: number;
  /** With `false`, a model that is not on this machine is never fetched. */
  download?: boolean;
  /** Takes lines for the operator. */
  log: (message: string) => void;
}

export interface Caller {
  writer: string | undefined;
  /** Calls with the same lane wait for each other before they wait for the model. */
  lane: string;
  signal: AbortSignal;
}

/** With a scope, it holds nothing that notes of other scopes could change. */
export type DeskStatus = Pick<StatusResult, "notes" | "model" | "latentOnly" | "meaning" | "relay"> &
  Partial<StatusResult> & {
    scope: string | null;
    readOnly: boolean;
    activity: Activity & { download?: DownloadState };
  };

export function labelOf(name: string, given: string | undefined): string | undefined {
  const label = canonicalLabel(given);
  if (given !== undefined && !label) throw new MasreadError("INVALID_INPUT", `The ${name} is empty.`);
  if (Buffer.byteLength(label ?? "") > LIMITS.labelBytes)
    throw new MasreadError("LIMIT_EXCEEDED", `A ${name} may have up to ${LIMITS.labelBytes} bytes.`);
  return label;
}

/** One open memory, and the terms on which it is served. All transports and callers share it. */
export class Desk {
  readonly memory: Memory;
  readonly scope: string | undefined;
  readonly writer: string | undefined;
  readonly readOnly: boolean;
  readonly deadlineMs: number;
  readonly lanes = new Lanes();
  readonly download: Download;
  readonly log: DeskOptions["log"];
  readonly #closing = new AbortController();

  private constructor(memory: Memory, options: DeskOptions) {
    // Every call under way listens to it.
    setMaxListeners(0, this.closing);
    this.memory = memory;
    this.scope = options.scope;
    this.writer = options.writer;
    this.readOnly = options.readOnly ?? false;
    this.deadlineMs = options.deadlineMs ?? DEFAULT_DEADLINE_MS;
    this.log = options.log;
    this.download = new Download(memory, { allowed: options.download ?? true, signal: this.closing, log: this.log });
  }

  static async open(options: DeskOptions): Promise<Desk> {
    const { path, model, create, idleMs, readOnly, deadlineMs, log } = options;
    const labels = { scope: labelOf("scope", options.scope), writer: labelOf("writer", options.writer) };
    if (deadlineMs !== undefined && !(deadlineMs > 0 && deadlineMs <= SERVER_LIMITS.deadlineMs))
      throw new MasreadError("INVALID_INPUT", "The deadline must be above zero, and at most an hour.");
    const watch = { onError: ({ message }: MasreadError): void => log(`Sync has stopped. ${message}`) };
    const serving = { download: false, encodeBehind: true, watch };
    return new Desk(await openMemory({ path, model, create, idleMs, readOnly, ...serving }), { ...options, ...labels });
  }

  /** Runs a tool. The store that it makes, or the time that has passed, may call for the embedder. */
  run(tool: Tool, args: Record<string, unknown>, caller: Caller): Promise<object> {
    return tool.run(this, args, caller).finally(() => this.download.embedder());
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** The scope of a call that asks for this one. */
  within(asked?: string): string | undefined {
    if (this.scope === undefined || asked === undefined || canonicalLabel(asked) === this.scope)
      return this.scope ?? asked;
    throw new MasreadError("INVALID_INPUT", `This server serves only the scope "${this.scope}". Leave scope out.`);
  }

  async status(): Promise<DeskStatus> {
    const { memory, scope } = this;
    const whole = await memory.status();
    const own = {
      scope: scope ?? null,
      readOnly: this.readOnly || (whole.relay?.readOnly ?? false),
      activity: { ...(await memory.activity()), download: this.download.state },
    };
    if (scope === undefined) return { ...whole, ...own };
    const { model, latentOnly, meaning, relay } = whole;
    return { notes: (await memory.list({ scope, limit: 1 })).total, model, latentOnly, meaning, relay, ...own };
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.memory.close();
  }
}
