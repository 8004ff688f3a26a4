import { once } from "node:events";
import { createServer } from "node:http";
import type { Server } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { isIPv6 } from "node:net";
import type { AddressInfo, Socket } from "node:net";
import { codeOf, MasreadError, messageOf } from "../../errors.ts";
import { Chore } from "../chore.ts";
import { RELAY_LIMITS } from "../../limits.ts";
import type { RelayLimits } from "../../limits.ts";
import { guarded } from "../transfer.ts";
import { isLoopback } from "../wire.ts";
import { adminTokenOf, openBackend, prepareFolder } from "./backend.ts";
import type { StorageOptions } from "./backend.ts";
import { Rooms } from "./rooms.ts";
import { Routes } from "./routes.ts";
import { Service } from "./service.ts";

const DEFAULT_PORT = 8787;
/** Off loopback anyone can guess at the admin token. */
const MIN_PUBLIC_TOKEN = 16;
/** How soon live clients hear of what came in through another process. */
const ANNOUNCE_MS = 200;
const EXPEL_MS = 1000;
const SWEEP_MS = 60 * 60 * 1000;
/** How long requests under way may take once the relay is told to stop. */
const GRACE_MS = 5000;

export interface RelayOptions extends StorageOptions {
  /** Default: 8787. With 0, any that is free. */
  port?: number;
  /** Default: 127.0.0.1. */
  host?: string;
  /** The admin token, which registers stores and reads the metrics. Default: one made and kept in `data`. */
  token?: string;
  /** In PEM. */
  tls?: { cert: string | Buffer; key: string | Buffer };
  limits?: Partial<RelayLimits>;
  /** Takes the lines for the operator. None holds a token. */
  log?: (line: string) => void;
}

export interface Relay {
  url: string;
  /** Where the admin token is, unless it was given. */
  tokenFile?: string;
  /** Stops listening, lets the requests under way finish, and closes the storage. */
  close(): Promise<void>;
}

function limitsOf(given: Partial<RelayLimits> = {}): RelayLimits {
  const stated = Object.entries(given).filter(([, value]) => value !== undefined);
  const [name] = stated.find(([, value]) => !(value >= 1)) ?? [];
  if (name) throw new MasreadError("INVALID_INPUT", `The limit ${name} must be a number of at least 1.`);
  return { ...RELAY_LIMITS, ...Object.fromEntries(stated) };
}

function serverOf(tls: RelayOptions["tls"], { idleMs }: RelayLimits): Server {
  // A large block on a slow link takes as long as it takes. Only silence ends a request.
  const timing = { requestTimeout: 0, headersTimeout: idleMs, keepAliveTimeout: idleMs };
  try {
    return (tls ? createSecureServer({ ...timing, ...tls }) : createServer(timing)).setTimeout(idleMs);
  } catch (cause) {
    const why = messageOf(cause);
    throw new MasreadError("INVALID_INPUT", `TLS needs a certificate and its key, in PEM (${why}).`, { cause });
  }
}

async function listen(server: Server, port: number, host: string): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const why = codeOf(cause) === "EADDRINUSE" ? "it is in use" : messageOf(cause);
    throw new MasreadError("FAILED", `Cannot listen on port ${port} of ${host}: ${why}. Choose another.`, { cause });
  }
  return `${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

export function startRelay(options: RelayOptions): Promise<Relay> {
  return guarded(undefined, async () => {
    const { port = DEFAULT_PORT, tls, log = () => undefined } = options;
    // An empty host, as from an unset variable, would mean every interface.
    const host = options.host || "127.0.0.1";
    const limits = limitsOf(options.limits);
    const server = serverOf(tls, limits);
    const folder = prepareFolder(options);
    const admin = adminTokenOf(options.token, folder);
    if (!isLoopback(host) && admin.token.length < MIN_PUBLIC_TOKEN) {
      throw new MasreadError("INVALID_INPUT", `Off loopback, the admin token needs ${MIN_PUBLIC_TOKEN} characters.`);
    }
    const onError = (error: unknown): void => log(`The back end failed: ${messageOf(error)}`);
    const backend = await openBackend(options, folder, onError);
    const service = new Service(backend, limits);
    const rooms = new Rooms(service);
    const stopServing = serve(server, new Routes({ service, rooms, adminToken: admin.token, limits, log }));
    const stopChores = startChores(service, rooms, onError);
    let closing: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      const stopped = [stopServing(), stopChores()];
      rooms.close();
      await Promise.all(stopped);
      await backend.close();
    };
    try {
      const url = `${tls ? "https" : "http"}://${await listen(server, port, host)}`;
      return { url, tokenFile: admin.file, close: () => (closing ??= close()) };
    } catch (error) {
      await close();
      throw error;
    }
  });
}

/** Returns the way to stop, which waits for every handler. */
function serve(server: Server, routes: Routes): () => Promise<void> {
  const handlers = new Set<Promise<void>>();
  const sockets = new Set<Socket>();
  const track = (handler: Promise<void>): void => {
    handlers.add(handler);
    void handler.then(() => handlers.delete(handler));
  };
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  server.on("upgrade", (request, socket, early) => track(routes.upgrade(request, socket, early)));
  server.on("request", (request, response) => {
    response.on("finish", () => server.listening || request.socket.end());
    track(routes.answer(request, response));
  });
  return async () => {
    const deadline = setTimeout(() => sockets.forEach((socket) => socket.destroy()), GRACE_MS);
    await new Promise((resolve) => server.close(resolve));
    clearTimeout(deadline);
    await Promise.all(handlers);
  };
}

/** Returns the way to stop, which waits for every chore. */
function startChores(service: Service, rooms: Rooms, onError: (error: unknown) => void): () => Promise<unknown> {
  const stop = new AbortController();
  const running: Promise<void>[] = [];
  const every = (ms: number, work: () => Promise<void>): Chore => {
    const chore = new Chore(stop.signal, ms);
    running.push(chore.repeat(() => work().catch(onError)));
    return chore;
  };
  const announcing = every(ANNOUNCE_MS, () => rooms.announce());
  service.on("fragments", () => announcing.wake()).on("block", () => announcing.wake());
  every(EXPEL_MS, () => rooms.expelRevoked());
  every(SWEEP_MS, () => service.shelf.sweep());
  return () => {
    stop.abort();
    return Promise.all(running);
  };
}
