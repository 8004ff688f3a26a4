import { request as plainRequest } from "node:http";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { request as secureRequest } from "node:https";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { codeOf, MasreadError, messageOf } from "../errors.ts";
import type { ErrorCode } from "../errors.ts";
import { pack } from "../store/index.ts";
import type { BlobHash } from "../store/index.ts";
import { RELAY_LIMITS } from "../limits.ts";
import { unpackMessage } from "./message.ts";
import { CALLS } from "./protocol.ts";
import type { ByteStream, Call, Peer, Registration, RequestOf, ResponseOf } from "./protocol.ts";
import {
  MESSAGE_TYPE,
  OFFSET_HEADER,
  readBody,
  REFUSAL_HEADER,
  STATUS_OF,
  STORES_PATH,
  TOO_MANY_REQUESTS,
} from "./wire.ts";

const IDLE_MS = 60_000;
/** The relay counts requests by the second. */
const RATE_WAIT_MS = 1000;
const RATE_WAITS = 10;
/** A batch may bring purges along, which a request never does. */
const RESPONSE_BYTES = 2 * RELAY_LIMITS.messageBytes;
const REASON_BYTES = 1000;

interface Link {
  url: string;
  storeId: string;
  token: string;
  signal?: AbortSignal;
  /** How long the relay may stay silent. */
  idleMs?: number;
}

interface Outgoing {
  method: string;
  path: string;
  headers: OutgoingHttpHeaders;
  body?: Uint8Array | (() => ByteStream);
}

/** A relay over HTTP or HTTPS. It follows no redirect, so the token goes nowhere else. */
export class HttpPeer implements Peer {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** The one call that takes the admin token. */
  async register(registration: Registration): Promise<void> {
    await this.#post("register", registration);
  }

  async call<Name extends Call>(name: Name, request: RequestOf<Name>): Promise<ResponseOf<Name>> {
    const schema: z.ZodType = CALLS[name].response;
    return unpackMessage(await this.#post(name, request), schema, "relay's answer") as ResponseOf<Name>;
  }

  async upload(hash: BlobHash, { offset, length, open }: Parameters<Peer["upload"]>[1]): Promise<void> {
    const headers = { "content-length": length, [OFFSET_HEADER]: offset };
    await this.#read(await this.#request({ method: "PUT", path: `blocks/${hash}`, headers, body: open }));
  }

  async download(hash: BlobHash, offset: number): Promise<ByteStream> {
    const headers = { [OFFSET_HEADER]: offset };
    return this.#stream(await this.#request({ method: "GET", path: `blocks/${hash}`, headers }));
  }

  async #post(path: string, message: unknown): Promise<Buffer> {
    const body = pack(message);
    const headers = { "content-type": MESSAGE_TYPE, "content-length": body.length };
    return this.#read(await this.#request({ method: "POST", path, headers, body }));
  }

  async #read(response: IncomingMessage): Promise<Buffer> {
    const ours = response.headers["content-type"] === MESSAGE_TYPE;
    const body = ours ? await readBody(this.#stream(response), RESPONSE_BYTES) : undefined;
    if (body) return body;
    response.destroy();
    throw new MasreadError("INVALID_INPUT", `${this.#link.url} does not answer like a masread relay. Check the URL.`);
  }

  async *#stream(response: IncomingMessage): ByteStream {
    try {
      yield* response;
    } catch (cause) {
      throw new MasreadError("FAILED", `The connection to the relay at ${this.#link.url} broke. Sync again.`, {
        cause,
      });
    }
  }

  async #request(outgoing: Outgoing): Promise<IncomingMessage> {
    for (let waits = 0; ; waits++) {
      const response = await this.#send(outgoing);
      if (response.statusCode! < 300) return response;
      const refusal = await this.#refusalOf(response);
      if (response.statusCode !== TOO_MANY_REQUESTS || waits === RATE_WAITS) throw refusal;
      await sleep(RATE_WAIT_MS, undefined, { signal: this.#link.signal });
    }
  }

  #send(outgoing: Outgoing): Promise<IncomingMessage> {
    const { url, storeId, token, signal, idleMs: timeout = IDLE_MS } = this.#link;
    const { method, path, body } = outgoing;
    const headers = { ...outgoing.headers, authorization: `Bearer ${token}` };
    const start = url.startsWith("https:") ? secureRequest : plainRequest;
    return new Promise((resolve, reject) => {
      const request = start(`${url}${STORES_PATH}/${storeId}/${path}`, { method, headers, signal, timeout });
      let answered = false;
      request.on("timeout", () => request.destroy(new Error(`no answer for ${timeout / 1000} s`)));
      request.on("response", (response) => {
        answered = true;
        // A refusal may come while the body is still going out.
        if (response.statusCode! >= 300) response.on("end", () => request.destroy());
        resolve(response);
      });
      request.on("error", (cause) => {
        // The other end may close a kept connection just as it is reused. Node's docs advise sending again.
        // An upload is left to its caller, which resumes it.
        const stale = !answered && request.reusedSocket && codeOf(cause) === "ECONNRESET";
        if (stale && typeof body !== "function") return resolve(this.#send(outgoing));
        const why = messageOf(cause).trim() || codeOf(cause);
        reject(new MasreadError("FAILED", `Cannot reach the relay at ${url} (${why}). Sync again later.`, { cause }));
      });
      if (typeof body !== "function") return void request.end(body);
      const source = Readable.from(body(), { objectMode: false });
      source.on("error", (error) => {
        reject(error);
        request.destroy();
      });
      source.pipe(request.on("close", () => source.destroy()));
    });
  }

  async #refusalOf(response: IncomingMessage): Promise<MasreadError> {
    const { url } = this.#link;
    const status = response.statusCode!;
    const body = await readBody(this.#stream(response), REASON_BYTES);
    const known = Object.entries(STATUS_OF).find(([, value]) => value === status)?.[0] as ErrorCode | undefined;
    const code = status === TOO_MANY_REQUESTS ? "LIMIT_EXCEEDED" : (known ?? "FAILED");
    if (body && REFUSAL_HEADER in response.headers) {
      return new MasreadError(code, body.toString().replaceAll(/\p{C}/gu, " "));
    }
    if (status >= 500) return new MasreadError("FAILED", `The relay at ${url} is down (HTTP ${status}).`);
    return code === "LIMIT_EXCEEDED"
      ? new MasreadError(code, `A proxy at ${url} limits the size or rate of requests (HTTP ${status}).`)
      : new MasreadError("INVALID_INPUT", `${url} is no masread relay (HTTP ${status}). Check the URL.`);
  }
}
