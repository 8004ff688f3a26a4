import type { VNode } from "preact";
import { duration, plural } from "../format.ts";
import { useStatus } from "../live.ts";
import { Problem } from "../parts.tsx";
import { isRunning } from "./inquiry.ts";
import type { Inquiry } from "./inquiry.ts";

function Body({ inquiry }: { inquiry: Inquiry }): VNode {
  const { result, error, stopped, text, routing } = inquiry;
  const loading = useStatus().activity.model === "loading";
  if (error) return <Problem>{error}</Problem>;
  if (stopped) return <p class="said muted">Stopped</p>;
  if (!result) {
    const doing = loading ? "Loading the model" : routing ? "Reading" : "Routing";
    return <p class={`said streaming ${text ? "" : "muted"}`}>{text || doing}</p>;
  }
  if (result.answer === null) {
    return (
      <>
        <p class="said muted">{"unread" in result ? "Not read" : "No evidence"}</p>
        <p class="muted">{"unread" in result ? result.reason : result.trace.reason}</p>
      </>
    );
  }
  return (
    <>
      <p class="said" dir="auto">
        {result.answer}
      </p>
      {result.conflict && <p class="notice">Its sources are in conflict, so it gives what each of them says.</p>}
    </>
  );
}

/** Without an inquiry, it waits for its turn. */
export function Answer({ title, about, inquiry }: { title: string; about: string; inquiry?: Inquiry }): VNode {
  const trace = inquiry?.result && "trace" in inquiry.result ? inquiry.result.trace : undefined;
  return (
    <section class="card answer" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {trace && (
          <span class="muted">
            {plural(trace.evaluatedTokens, "token")} · {duration(trace.ms - trace.loadMs)}
          </span>
        )}
      </header>
      <div aria-live="polite" aria-busy={isRunning(inquiry)}>
        {inquiry ? <Body inquiry={inquiry} /> : <p class="said muted">Up next</p>}
      </div>
      <p class="muted small">{about}</p>
    </section>
  );
}
