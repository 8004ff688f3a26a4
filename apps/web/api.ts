/** The JSON API: each MCP tool under its name, and the little more that the page needs. */
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { MasreadError } from "../../errors.ts";
import { SERVER_LIMITS } from "../../limits.ts";
import type { AskOptions, AskResult, Step, Trace } from "../../memory/index.ts";
import { askInTime, Id, isOffered, Page, READS, tool, TOOLS, toolsOf } from "../mcp/index.ts";
import type { Caller, Desk, DeskStatus, Tool, Unread } from "../mcp/index.ts";
import { lines } from "./replies.ts";

/** An import commits without pause, and each status costs a pass over the notes. */
const CHANGE_GAP_MS = 400;

const MORE = {
  history: tool({
    title: "A note's history",
    description: "The versions of a note, through its replacements.",
    input: z.strictObject({ id: Id }),
    hints: READS,
    run: ({ memory, scope }, { id }) => memory.history(id, { scope }),
  }),
  findings: tool({
    title: "Findings",
    description: "The anomalies that were found in time series, newest first.",
    input: z.strictObject(Page),
    hints: READS,
    run: (desk, options) => desk.memory.findings({ ...options, scope: desk.within(options.scope) }),
  }),
};

export type Calls = typeof TOOLS & typeof MORE;

export type AskLine =
  { routing: Trace["routing"] } | { text: string } | { step: Step } | { result: AskResult | Unread };

/** Null stands for an argument that is left out, as Python's `None` does. */
function argumentsOf<Input extends z.ZodObject>(input: Input, body: unknown): z.infer<Input> {
  const isRecord = typeof body === "object" && body !== null && !Array.isArray(body);
  const given = isRecord ? Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null)) : body;
  const { data, error } = input.safeParse(given === undefined ? {} : given);
  if (!error) return data;
  const { path, message, code } = error.issues[0]!;
  const kind = code === "too_big" ? "LIMIT_EXCEEDED" : "INVALID_INPUT";
  throw new MasreadError(kind, `Bad ${path.join(".") || "arguments"}: ${message}`);
}

export function call(desk: Desk, name: string, body: unknown, caller: Caller): Promise<object> {
  const all = new Map([...toolsOf(desk), ...Object.entries<Tool>(MORE)]);
  const chosen = all.get(name);
  if (!chosen)
    throw new MasreadError("NOT_FOUND", `There is no call "${name}". There are: ${[...all.keys()].join(", ")}.`);
  if (isOffered(desk, chosen)) return desk.run(chosen, argumentsOf(chosen.input, body), caller);
  throw chosen.unscoped
    ? new MasreadError("NOT_FOUND", "This server serves one scope, and streams and variables are in none.")
    : new MasreadError("READ_ONLY", "This server is read-only.");
}

export function streamedAnswer(desk: Desk, body: unknown, caller: Caller): Response {
  const question = argumentsOf(TOOLS.ask.input, body);
  return lines<AskLine>(async (send) => {
    const watch: AskOptions = {
      onRouted: (routing) => send({ routing }),
      onText: (text) => send({ text }),
      onStep: (step) => send({ step }),
    };
    send({ result: await askInTime(desk, { ...question, ...watch }, caller) });
  });
}

/** The status, now and after each change. With a scope, even the moment of another scope's change is not told. */
export function changes(desk: Desk, { signal }: Caller): Response {
  const { memory, scope } = desk;
  return lines<DeskStatus>(async (send) => {
    let told = { seen: "", download: desk.download.state };
    const tell = async (): Promise<void> => {
      const status = await desk.status();
      const newest = scope !== undefined && (await memory.list({ scope, limit: SERVER_LIMITS.notes }));
      const seen = JSON.stringify([status, newest]);
      if (seen !== told.seen) send(status);
      told = { seen, download: status.activity.download };
    };
    // A store that fails ends the loop below, which has someone to tell.
    const fetching = setInterval(
      () => void (desk.download.state === told.download || tell().catch(() => {})),
      CHANGE_GAP_MS,
    );
    try {
      for await (const _ of memory.changes({ signal })) {
        await tell();
        await sleep(CHANGE_GAP_MS, undefined, { signal });
      }
    } finally {
      clearInterval(fetching);
    }
  });
}
