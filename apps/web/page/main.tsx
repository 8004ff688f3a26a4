import { render } from "preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { DeskStatus } from "../../mcp/index.ts";
import { Ask } from "./ask/ask.tsx";
import { keepToken, takeTokenFromAddress } from "./client.ts";
import { Findings } from "./findings.tsx";
import { plural } from "./format.ts";
import { StatusContext, useFeed } from "./live.ts";
import type { Feed } from "./live.ts";
import { NoteDialogs } from "./notes/details.tsx";
import { Notes } from "./notes/notes.tsx";
import { Problem } from "./parts.tsx";
import { State } from "./state.tsx";
import { Store } from "./store.tsx";
import { Streams } from "./streams.tsx";

const VIEWS = { Ask, Notes, Streams, Findings, State, Store };
type View = keyof typeof VIEWS;

/** Streams and variables are in no scope. */
function viewsFor({ scope }: DeskStatus): View[] {
  return (Object.keys(VIEWS) as View[]).filter((view) => scope === null || !["Streams", "State"].includes(view));
}

function Brand(): VNode {
  return (
    <span class="brand">
      <img src="/icon.svg" alt="" width={24} height={24} /> masread
    </span>
  );
}

function Lock({ tried, onToken }: { tried: boolean; onToken: (token: string) => void }): VNode {
  return (
    <main class="lock">
      <form
        class="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          onToken((new FormData(event.currentTarget).get("token") as string).trim());
        }}
      >
        <Brand />
        <h1>This page needs the server's token</h1>
        <p class="muted">
          Open the link that <code>masread ui</code> printed, or paste the token from the file that{" "}
          <code>masread mcp --http</code> named.
        </p>
        <label>
          Token <input name="token" type="password" autocomplete="off" pattern="\s*[!-~]+\s*" required />
        </label>
        <Problem>{tried && "The server does not know that token."}</Problem>
        <button class="primary">Open</button>
      </form>
    </main>
  );
}

function Shell({ link, status, hash }: Feed & { status: DeskStatus; hash: string }): VNode {
  const views = viewsFor(status);
  const current = views.find((view) => `#${view.toLowerCase()}` === hash) ?? "Ask";
  const Other = current === "Ask" ? undefined : VIEWS[current];
  useEffect(() => void (document.title = `${current} · masread`), [current]);
  return (
    <StatusContext.Provider value={status}>
      <header class="bar">
        <Brand />
        <nav aria-label="Views">
          {views.map((view) => (
            <a href={`#${view.toLowerCase()}`} aria-current={view === current ? "page" : undefined}>
              {view}
            </a>
          ))}
        </nav>
        <span class="pulse">
          {status.scope !== null && <span class="chip">Scope: {status.scope}</span>}
          {status.readOnly && <span class="chip">Read-only</span>}
          <span class={`dot ${link === "live" ? "good" : "bad"}`} role="status">
            {link === "live" ? plural(status.notes, "note") : "Reconnecting…"}
          </span>
        </span>
      </header>
      <main>
        <NoteDialogs>
          {/* It stays in place, so that an answer survives a look at another view. */}
          <div class="stack" hidden={current !== "Ask"}>
            <Ask />
          </div>
          {Other && (
            <div class="stack">
              <Other />
            </div>
          )}
        </NoteDialogs>
      </main>
    </StatusContext.Provider>
  );
}

function App(): VNode {
  const [attempt, setAttempt] = useState(0);
  const [hash, setHash] = useState(location.hash);
  const { link, status } = useFeed(attempt);
  const retry = (): void => setAttempt((count) => count + 1);
  useEffect(() => {
    addEventListener("hashchange", () => {
      if (takeTokenFromAddress()) retry();
      setHash(location.hash);
    });
  }, []);
  const unlock = (token: string): void => {
    keepToken(token);
    retry();
  };
  if (link === "refused") return <Lock tried={attempt > 0} onToken={unlock} />;
  if (status) return <Shell link={link} status={status} hash={hash} />;
  return <main class="lock muted">{link === "lost" ? "The server does not answer. Trying again…" : ""}</main>;
}

takeTokenFromAddress();
render(<App />, document.body);
