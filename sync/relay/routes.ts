/** HTTP and WebSocket in front of the service. Only the health check answers without a token. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import prettyBytes from "pretty-bytes";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { WebSocketServer } from "ws";
import type { z } from "zod";
import { codeOf, MasreadError, messageOf, toMasreadError, unlessDamaged } from "../../errors.ts";
import { pack } from "../../store/index.ts";
import type { BlobHash } from "../../store/index.ts";
import type { RelayLimits } from "../../limits.ts";
import { unpackMessage } from "../message.ts";
import { CALLS, Registration } from "../protocol.ts";
import type { ByteStream, Call, Peer, RequestOf } from "../protocol.ts";
import {
  MESSAGE_TYPE,
  OFFSET_HEADER,
  readBody,
  REFUSAL_HEADER,
  STATUS_OF,
  PROTOCOL,
  STORES_PATH,
  tokenHashOf,
  TOO_MANY_REQUESTS,
} from "../wire.ts";
import type { Grant } from "./access.ts";
import { Metrics } from "./metrics.ts";
import type { Rooms } from "./rooms.ts";
import type { Service } from "./service.ts";

const ROUTE = new RegExp(`^${STORES_PATH}/([0-9a-f]{32})/(?:([a-z]+)|blocks/([0-9a-f]{64}))$`);
/** Closing at once on a client that is still sending would lose the refusal. */
const DRAIN_MS = 5000;
/** Marks the one `LIMIT_EXCEEDED` that passes by itself. */
const RATE = Symbol("rate");

interface Parts {
  service: Service;
  rooms: Rooms;
  adminToken: string;
  limits: RelayLimits;
  log: (line: string) => void;
}

/** `name` is one of a fixed few, so that a stranger's path cannot reach a log or a metric. */
interface Target {
  name: Call | "register" | "live" | "upload" | "download" | "health" | "metrics" | "unknown";
  store: string;
  hash: BlobHash;
}

function targetOf({ method, url = "" }: IncomingMessage): Target {
  const [, store = "", call = "", hash = ""] = ROUTE.exec(url) ?? [];
  const named = (name: Target["name"]): Target => ({ name, store, hash: hash as BlobHash });
  if (method === "POST" && (call === "register" || Object.hasOwn(CALLS, call))) return named(call as Call);
  if (method === "PUT" && hash) return named("upload");
  if (method === "GET" && hash) return named("download");
  if (method === "GET" && call === "live") return named("live");
  if (method === "GET" && url === "/metrics") return named("metrics");
  return named(url === "/health" ? "health" : "unknown");
}

const tokenOf = ({ headers }: IncomingMessage): string => /^Bearer +(.+)/i.exec(headers.authorization ?? "")?.[1] ?? "";

function offsetOf({ headers }: IncomingMessage): number {
  const offset = Number(headers[OFFSET_HEADER] ?? 0);
  if (Number.isSafeInteger(offset) && offset >= 0) return offset;
  throw new MasreadError("INVALID_INPUT", "The offset is malformed.");
}

function statusOf(error: MasreadError): number {
  return error.cause === RATE ? TOO_MANY_REQUESTS : (STATUS_OF[error.code] ?? 500);
}

function reply(response: ServerResponse, message: unknown): void {
  response.setHeader("content-type", MESSAGE_TYPE).end(pack(message));
}

export class Routes {
  readonly #parts: Parts;
  readonly #metrics: Metrics;
  readonly #rates: RateLimiterMemory;
  readonly #sockets: WebSocketServer;

  constructor(parts: Parts) {
    const { service, rooms, limits } = parts;
    this.#parts = parts;
    this.#metrics = new Metrics(service, rooms);
    this.#rates = new RateLimiterMemory({ points: limits.requestsPerSecond, duration: 1 });
    this.#sockets = new WebSocketServer({ noServer: true, maxPayload: limits.socketMessageBytes });
  }

  /** Never rejects. */
  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = targetOf(request);
    const stopTimer = this.#metrics.requests.startTimer({ call: target.name });
    try {
      await this.#serve(target, request, response);
    } catch (cause) {
      this.#refuse(target, request, response, toMasreadError(cause));
    }
    stopTimer({ status: response.statusCode });
  }

  /** Never rejects. */
  async upgrade(request: IncomingMessage, socket: Duplex, early: Buffer): Promise<void> {
    const { service, rooms, limits } = this.#parts;
    socket.on("error", () => socket.destroy());
    try {
      const { name, store } = targetOf(request);
      if (name !== "live") throw new MasreadError("NOT_FOUND", "There is no such room.");
      const grant = await this.#admit(store, request);
      const [head] = await service.log.heads([store]);
      this.#sockets.handleUpgrade(request, socket, early, (client) => {
        request.socket.setTimeout(limits.idleMs, () => client.terminate());
        rooms.enter(client, grant, head!, () => this.#pace(grant));
      });
    } catch (cause) {
      const status = statusOf(toMasreadError(cause));
      socket.end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`, () => socket.destroy());
    }
  }

  async #serve({ name, store, hash }: Target, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { service, log } = this.#parts;
    if (name === "unknown" || name === "live") {
      const asked = Number(/^\/v(\d{1,9})\//.exec(request.url ?? "")?.[1]);
      if (asked > PROTOCOL) {
        const versions = `The relay speaks protocol ${PROTOCOL}, and this replica ${asked}.`;
        throw new MasreadError("NEWER_FORMAT", `${versions} The relay needs a later masread.`);
      }
      throw new MasreadError("INVALID_INPUT", "The relay has no such call. Check the URL, and the relay's version.");
    }
    if (name === "health") {
      await service.log.heads([]);
      return void response.end("ok\n");
    }
    if (name === "metrics") {
      this.#admitAdmin(request);
      const { registry } = this.#metrics;
      return void response.setHeader("content-type", registry.contentType).end(await registry.metrics());
    }
    if (name === "register") {
      this.#admitAdmin(request);
      await service.access.register(store, await this.#message(request, Registration));
      log(`Registered store ${store}.`);
      return reply(response, null);
    }
    const peer = service.peer(await this.#admit(store, request));
    if (name === "upload") return reply(response, await this.#upload(peer, hash, request));
    if (name === "download") return this.#download(peer, hash, request, response);
    const message = (await this.#message(request, CALLS[name].request)) as RequestOf<Call>;
    reply(response, await peer.call(name, message));
  }

  async #upload(peer: Peer, hash: BlobHash, request: IncomingMessage): Promise<null> {
    const length = Number(request.headers["content-length"]);
    await peer.upload(hash, { offset: offsetOf(request), length, open: () => this.#counted(request, "in") });
    return null;
  }

  async #download(peer: Peer, hash: BlobHash, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const bytes = await peer.download(hash, offsetOf(request));
    response.setHeader("content-type", "application/octet-stream").setHeader("cache-control", "no-store");
    await pipeline(bytes, (source) => this.#counted(source, "out"), response);
  }

  async *#counted(bytes: ByteStream, direction: "in" | "out"): ByteStream {
    const counter = this.#metrics.blockBytes.labels(direction);
    for await (const chunk of bytes) {
      counter.inc(chunk.length);
      yield chunk;
    }
  }

  async #message<Schema extends z.ZodType>(request: IncomingMessage, schema: Schema): Promise<z.infer<Schema>> {
    const { messageBytes } = this.#parts.limits;
    const declared = Number(request.headers["content-length"] ?? 0);
    const body =
      declared <= messageBytes && (await readBody(request.iterator({ destroyOnReturn: false }), messageBytes));
    if (!body) {
      const limit = prettyBytes(messageBytes);
      throw new MasreadError(
        "LIMIT_EXCEEDED",
        `The relay takes messages of up to ${limit}. Ask its operator for more.`,
      );
    }
    const message = unlessDamaged(() => unpackMessage(body, schema, "request"));
    if (message === undefined) throw new MasreadError("INVALID_INPUT", "The relay cannot read the request.");
    return message;
  }

  /** Comparing hashes takes a time that says nothing of the token. */
  #admitAdmin(request: IncomingMessage): void {
    if (tokenHashOf(tokenOf(request)) === tokenHashOf(this.#parts.adminToken)) return;
    throw new MasreadError("WRONG_KEY", "That is not the relay's admin token. Set MASREAD_TOKEN to it.");
  }

  async #admit(store: string, request: IncomingMessage): Promise<Grant> {
    const grant = await this.#parts.service.access.admit(store, tokenOf(request));
    await this.#pace(grant);
    return grant;
  }

  async #pace({ store, hash }: Grant): Promise<void> {
    await this.#rates.consume(store + hash).catch(() => {
      const rate = `${this.#parts.limits.requestsPerSecond} requests a second from one token`;
      const advice = "Give each replica its own invite.";
      throw new MasreadError("LIMIT_EXCEEDED", `The relay takes ${rate}. ${advice}`, { cause: RATE });
    });
  }

  #refuse({ name }: Target, request: IncomingMessage, response: ServerResponse, error: MasreadError): void {
    const status = statusOf(error);
    const hungUp = request.errored !== null || codeOf(error.cause) === "ERR_STREAM_PREMATURE_CLOSE";
    if (status >= 500 && !hungUp) this.#parts.log(`Failed to answer ${name}: ${messageOf(error)}`);
    if (response.headersSent || hungUp) return void response.destroy();
    // The details of a failure are for the operator, and may name the back end.
    const failure = error.code === "DISK_FULL" ? "The relay's disk is full." : "The relay failed. Its log says why.";
    response.writeHead(status, { "content-type": "text/plain", [REFUSAL_HEADER]: "1" });
    response.end(status >= 500 ? failure : error.message);
    request.resume();
    if (!request.complete) setTimeout(() => request.complete || request.destroy(), DRAIN_MS).unref();
  }
}
