/** `ask` for a caller who cannot wait: without the model, or at the deadline, the routed notes stand in for an answer. */
import { addAbortListener } from "node:events";
import prettyMs from "pretty-ms";
import { codeOf } from "../../errors.ts";
import type { AskOptions, AskResult, RecallResult } from "../../memory/index.ts";
import type { Caller, Desk } from "./desk.ts";

export interface Unread extends RecallResult {
  answer: null;
  sources: [];
  unread: "deadline" | "model";
  reason: string;
}

export type Question = Omit<AskOptions, "signal" | "onProgress"> & { question: string; deadlineMs?: number };

/**
 * Resolves to undefined at the deadline, even while the model is in a step that cannot be stopped. An encoding that is
 * under way then goes on to its end. Otherwise a note that takes longer than the deadline could never be read.
 */
function untilDeadline(desk: Desk, asked: Question, caller: Caller, ms: number): Promise<AskResult | undefined> {
  const { question, deadlineMs: _, ...options } = asked;
  const stop = new AbortController();
  const { signal } = stop;
  let [late, encoding] = [false, false];
  const reached = (stage: "encoding" | "reading"): void => {
    encoding = stage === "encoding";
    if (late) stop.abort();
  };
  const watch: AskOptions = {
    signal,
    onProgress: () => reached("encoding"),
    onText: (text) => {
      reached("reading");
      options.onText?.(text);
    },
    onStep: (step) => {
      reached("reading");
      options.onStep?.(step);
    },
  };
  // A transport may end the caller's signal along with the reply, which past the deadline is no cancellation.
  const cancelling = addAbortListener(caller.signal, () => late || stop.abort());
  const closing = addAbortListener(desk.closing, () => stop.abort());
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      late = true;
      resolve(undefined);
      if (!encoding) stop.abort();
    }, ms);
    desk.lanes
      .take(caller.lane, () => desk.memory.ask(question, { ...options, ...watch }), signal)
      .finally(() => {
        clearTimeout(timer);
        for (const listener of [cancelling, closing]) listener[Symbol.dispose]();
      })
      .then(resolve, reject);
  });
}

/** Whether a call failed for want of a download, and not because the model or llama.cpp would not load. */
export async function lacksModel(desk: Desk, error: unknown): Promise<boolean> {
  return codeOf(error) === "MODEL_UNAVAILABLE" && (await desk.memory.activity()).model === "absent";
}

export async function askInTime(desk: Desk, asked: Question, caller: Caller): Promise<AskResult | Unread> {
  const { question, k, writer, since, until, deadlineMs = desk.deadlineMs } = asked;
  const scope = desk.within(asked.scope);
  const instead = async (unread: Unread["unread"], why: string): Promise<Unread> => ({
    answer: null,
    sources: [],
    unread,
    reason: `${why} Here are the best notes for the question, unread. There may be more, which recall gives with a larger k.`,
    ...(await desk.memory.recall(question, { k, scope, writer, since, until })),
  });
  try {
    const result = await untilDeadline(desk, { ...asked, scope }, caller, deadlineMs);
    return result ?? instead("deadline", `The model had no answer within the deadline of ${prettyMs(deadlineMs)}.`);
  } catch (error) {
    if (await lacksModel(desk, error)) return instead("model", desk.download.begin());
    throw error;
  }
}
