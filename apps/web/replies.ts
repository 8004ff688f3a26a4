import { toMasreadError } from "../../errors.ts";
import type { ErrorCode } from "../../errors.ts";

const STATUSES: Partial<Record<ErrorCode, number>> = {
  INVALID_INPUT: 400,
  WRONG_KEY: 401,
  READ_ONLY: 403,
  NOT_FOUND: 404,
  NO_STORE: 404,
  CONFLICT: 409,
  LIMIT_EXCEEDED: 413,
  MODEL_UNAVAILABLE: 503,
  ABORTED: 503,
  CLOSED: 503,
  DISK_FULL: 507,
};

export const JSON_LINES = "application/x-ndjson";

export interface Failed {
  error: { code: ErrorCode; message: string };
}

function failed(cause: unknown): Failed {
  const { code, message } = toMasreadError(cause);
  return { error: { code, message } };
}

export function failure(cause: unknown, status?: number): Response {
  const body = failed(cause);
  return Response.json(body, { status: status ?? STATUSES[body.error.code] ?? 500 });
}

/** A reply of JSON lines, which ends when `work` does. A failure is its last line. */
export function lines<Line>(work: (send: (line: Line) => void) => Promise<void>): Response {
  let open = true;
  const body = new ReadableStream<Uint8Array>({
    async start(stream) {
      const send = (line: Line | Failed): void => {
        if (open) stream.enqueue(Buffer.from(`${JSON.stringify(line)}\n`));
      };
      await work(send).catch((cause: unknown) => send(failed(cause)));
      if (open) stream.close();
      open = false;
    },
    cancel: () => void (open = false),
  });
  return new Response(body, { headers: { "Content-Type": JSON_LINES } });
}
