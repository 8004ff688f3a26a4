/** The small parts that every view is made of. */
import type { ComponentChildren, RefObject, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { clock } from "./format.ts";
import type { Loaded } from "./live.ts";

interface Titled {
  title: string;
  children?: ComponentChildren;
}

export function Heading({ title, children, action }: Titled & { action?: ComponentChildren }): VNode {
  return (
    <header class="heading">
      <div>
        <h1>{title}</h1>
        <p>{children}</p>
      </div>
      {action}
    </header>
  );
}

export function Card({ title, aside, children }: Titled & { aside?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <span class="muted">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Problem({ children }: { children?: ComponentChildren }): VNode | null {
  return children ? (
    <p class="problem" role="alert">
      {children}
    </p>
  ) : null;
}

export function When<Result>({
  loaded,
  children,
}: {
  loaded: Loaded<Result>;
  children: (result: Result) => VNode;
}): VNode {
  if (loaded.result) return children(loaded.result);
  return loaded.error ? <Problem>{loaded.error}</Problem> : <p class="muted waiting">Loading…</p>;
}

export function Time({ at }: { at: string | null }): VNode | null {
  return at ? (
    <time dateTime={at} title={at}>
      {clock(at)}
    </time>
  ) : null;
}

/** A heading that starts with `#` is of a column of numbers. */
export function Table({ label, head, rows }: { label: string; head: string[]; rows: ComponentChildren[][] }): VNode {
  const kind = (column: number): string | undefined => (head[column]!.startsWith("#") ? "figure" : undefined);
  return (
    <div class="scrolls" tabIndex={0} role="group" aria-label={label}>
      <table>
        <thead>
          <tr>
            {head.map((name, column) => (
              <th scope="col" class={kind(column)}>
                {name.replace("#", "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells) => (
            <tr>
              {cells.map((cell, column) => (
                <td class={kind(column)}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface Paging {
  offset: number;
  size: number;
  total: number;
  onMove: (offset: number) => void;
}

export function Pager({ offset, size, total, onMove }: Paging): VNode | null {
  // What was on the last page may have been forgotten.
  useEffect(() => {
    if (offset > 0 && offset >= total) onMove(Math.max(0, offset - size));
  }, [offset, total]);
  if (total <= size) return null;
  return (
    <div class="pager">
      <span class="muted">
        {offset + 1} to {Math.min(total, offset + size)} of {total.toLocaleString("en")}
      </span>
      <button aria-disabled={offset === 0} onClick={() => onMove(Math.max(0, offset - size))}>
        Previous
      </button>
      <button aria-disabled={offset + size >= total} onClick={() => offset + size < total && onMove(offset + size)}>
        Next
      </button>
    </div>
  );
}

/** The browser's own dialog, which holds the focus, closes on Escape, and then gives the focus back. */
export function Dialog({ title, onClose, children }: Titled & { onClose: () => void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <button class="quiet" onClick={onClose}>
          Close
        </button>
      </header>
      {children}
    </dialog>
  );
}

export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry!.contentRect.width)));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, []);
  return [box, width];
}
