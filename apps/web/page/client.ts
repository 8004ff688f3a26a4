/** The JSON API, from the page. */
import type { z } from "zod";
import type { Calls } from "../api.ts";
import type { Failed } from "../replies.ts";

export type ArgumentsOf<Name extends keyof Calls> = z.input<Calls[Name]["input"]>;
export type ResultOf<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]["run"]>>;

/** The server does not know the page's token. */
export class Refused extends Error {}

/** It is kept for this tab and this port alone. A cookie would go to every port of the machine. */
export function keepToken(token: string): void {
  sessionStorage.setItem("token", token);
}

/** Takes the token out of the address, where it would be seen and bookmarked. Returns whether there was one. */
export function takeTokenFromAddress(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  keepToken(token);
  history.replaceState(null, "", location.pathname);
  return true;
}

async function request(
  name: string,
  body: object | undefined,
  accept: string,
  signal?: AbortSignal,
): Promise<Response> {
  const response = await fetch(`/api/${name}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { accept, authorization: `Bearer ${sessionStorage.getItem("token") ?? ""}` },
    signal,
  }).catch((cause: unknown) => {
    throw new Error("The server does not answer.", { cause });
  });
  if (response.ok) return response;
  const { error } = (await response.json()) as Failed;
  throw response.status === 401 ? new Refused(error.message) : new Error(error.message);
}

export async function call<Name extends keyof Calls>(
  name: Name,
  args: ArgumentsOf<Name>,
  signal?: AbortSignal,
): Promise<ResultOf<Name>> {
  return (await request(name, args, "application/json", signal)).json() as Promise<ResultOf<Name>>;
}

export async function* linesOf<Line extends object>(
  name: string,
  body: object | undefined,
  signal: AbortSignal,
): AsyncGenerator<Line> {
  const response = await request(name, body, "application/x-ndjson", signal);
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop()!;
    for (const line of whole.map((text) => JSON.parse(text) as Line | Failed)) {
      if ("error" in line) throw new Error(line.error.message);
      yield line;
    }
  }
}
