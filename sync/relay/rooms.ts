/**
 * The server side of y-websocket. Each store with a live client has a Y.Doc, into which this process alone writes packs
 * of the ids that reach the log. What a client does to its own copy goes nowhere.
 */
import { createDecoder, readVarUint } from "lib0/decoding";
import { createEncoder, toUint8Array, writeVarUint } from "lib0/encoding";
import type { Encoder } from "lib0/encoding";
import type { WebSocket } from "ws";
import { messageYjsSyncStep1, readSyncStep1, writeUpdate } from "y-protocols/sync";
import { Doc } from "yjs";
import { ANNOUNCEMENTS } from "../wire.ts";
import type { Grant } from "./access.ts";
import type { Head } from "./log.ts";
import type { Service } from "./service.ts";

/** The message types of y-websocket. */
const SYNC = 0;
const AWARENESS = 1;

/** The stock client does not reconnect after a code from 4400 to 4499. */
const MALFORMED = 4400;
const REVOKED = 4401;
const TOO_FAST = 4429;
const GOING_AWAY = 1001;

/** Yjs merges the deleted packs of one writer into a single range, so the document stays this small for ever. */
const KEPT_PACKS = 4;
/** A client this far behind is cut off, and catches up from the log when it is back. */
const MAX_BUFFERED_BYTES = 4 * 2 ** 20;

interface Room {
  doc: Doc;
  sockets: Map<WebSocket, Grant>;
  announced: Head;
}

function syncMessage(write: (encoder: Encoder) => void): Uint8Array {
  const encoder = createEncoder();
  writeVarUint(encoder, SYNC);
  write(encoder);
  return toUint8Array(encoder);
}

function send(socket: WebSocket, message: Uint8Array): void {
  if (socket.bufferedAmount > MAX_BUFFERED_BYTES) socket.terminate();
  else socket.send(message);
}

export class Rooms {
  readonly #service: Service;
  readonly #rooms = new Map<string, Room>();

  constructor(service: Service) {
    this.#service = service;
  }

  get clients(): Map<WebSocket, Grant> {
    return new Map([...this.#rooms.values()].flatMap(({ sockets }) => [...sockets]));
  }

  /** `head` is the store's from just before. `pace` rejects when the client's token is past its rate. */
  enter(socket: WebSocket, grant: Grant, head: Head, pace: () => Promise<void>): void {
    const room = this.#rooms.get(grant.store) ?? this.#open(head);
    room.sockets.set(socket, grant);
    socket.on("message", (message: Buffer) => {
      pace().catch(() => socket.close(TOO_FAST, "Too many messages."));
      try {
        const decoder = createDecoder(message);
        const type = readVarUint(decoder);
        // The stock client drops a connection that is silent for 30 s, and sends its awareness every 15.
        if (type === AWARENESS) send(socket, message);
        if (type === SYNC && readVarUint(decoder) === messageYjsSyncStep1) {
          send(
            socket,
            syncMessage((encoder) => readSyncStep1(decoder, encoder, room.doc)),
          );
        }
      } catch {
        socket.close(MALFORMED, "The message is malformed.");
      }
    });
    // ws has closed the socket, with the fitting code, by the time that it reports an error.
    socket.on("error", () => undefined);
    socket.on("close", () => {
      room.sockets.delete(socket);
      if (room.sockets.size > 0) return;
      this.#rooms.delete(grant.store);
      room.doc.destroy();
    });
  }

  /** Announces what has reached the back end since the last call, through any process. */
  async announce(): Promise<void> {
    if (this.#rooms.size === 0) return;
    const { log } = this.#service;
    for (const head of await log.heads([...this.#rooms.keys()])) {
      const room = this.#rooms.get(head.id);
      if (!room || (head.seq === room.announced.seq && head.uploads === room.announced.uploads)) continue;
      const { ids, last } = await log.page(head.id, room.announced.seq);
      const otherNews = ids.length === 0 || head.uploads !== room.announced.uploads;
      room.announced = { ...head, seq: last };
      const packs = room.doc.getArray(ANNOUNCEMENTS);
      room.doc.transact(() => {
        if (ids.length > 0) packs.push([ids]);
        if (otherNews) packs.push([[]]);
        packs.delete(0, Math.max(0, packs.length - KEPT_PACKS));
      });
    }
  }

  async expelRevoked(): Promise<void> {
    const { clients } = this;
    if (clients.size === 0) return;
    const revoked = new Set(await this.#service.access.revoked([...clients.values()]));
    for (const [socket, grant] of clients) if (revoked.has(grant)) socket.close(REVOKED, "The token was revoked.");
  }

  close(): void {
    for (const socket of this.clients.keys()) socket.close(GOING_AWAY, "The relay is shutting down.");
  }

  #open(head: Head): Room {
    const room: Room = { doc: new Doc(), sockets: new Map(), announced: head };
    room.doc.on("update", (update) => {
      const message = syncMessage((encoder) => writeUpdate(encoder, update));
      for (const socket of room.sockets.keys()) send(socket, message);
    });
    this.#rooms.set(head.id, room);
    return room;
  }
}
