/** Keeps what the page shows in step with the store. */
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { DeskStatus } from "../../mcp/index.ts";
import type { Calls } from "../api.ts";
import { call, linesOf, Refused } from "./client.ts";
import type { ArgumentsOf, ResultOf } from "./client.ts";

const RETRY_MS = 1500;

export interface Feed {
  link: "connecting" | "live" | "lost" | "refused";
  /** A new object after each change of the store. */
  status?: DeskStatus;
}

export const StatusContext = createContext<DeskStatus | undefined>(undefined);

export function useStatus(): DeskStatus {
  return useContext(StatusContext)!;
}

async function follow(signal: AbortSignal, tell: (feed: Feed) => void): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const status of linesOf<DeskStatus>("changes", undefined, signal)) tell({ link: "live", status });
    } catch (error) {
      if (error instanceof Refused) return tell({ link: "refused" });
    }
    if (!signal.aborted) tell({ link: "lost" });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** It connects anew whenever `attempt` changes. A hidden tab lets go, since a browser has six connections for all tabs. */
export function useFeed(attempt: number): Feed {
  const [feed, setFeed] = useState<Feed>({ link: "connecting" });
  useEffect(() => {
    let following = new AbortController();
    const connect = (): void => {
      following.abort();
      following = new AbortController();
      if (!document.hidden) void follow(following.signal, (news) => setFeed((old) => ({ ...old, ...news })));
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      following.abort();
    };
  }, [attempt]);
  return feed;
}

export interface Loaded<Result> {
  result?: Result;
  error?: string;
}

/** The result of a call, made again after each change of the store. The last one stays until the next is there. */
export function useCall<Name extends keyof Calls, Result = ResultOf<Name>>(
  name: Name,
  args: ArgumentsOf<Name>,
): Loaded<Result> {
  const [loaded, setLoaded] = useState<Loaded<Result>>({});
  useEffect(() => {
    const stale = new AbortController();
    call(name, args, stale.signal).then(
      (result) => setLoaded({ result: result as Result }),
      (error: Error) => stale.signal.aborted || setLoaded({ error: error.message }),
    );
    return () => stale.abort();
  }, [name, JSON.stringify(args), useStatus()]);
  return loaded;
}

/** For a button or a form that changes something. */
export function useAction(): { busy: boolean; error?: string; act: (work: () => Promise<unknown>) => void } {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const act = (work: () => Promise<unknown>): void => {
    if (state.busy) return;
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error: Error) => setState({ busy: false, error: error.message }),
    );
  };
  return { ...state, act };
}
