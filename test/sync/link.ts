import { once } from "node:events";
import { connect, createServer } from "node:net";
import type { AddressInfo, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

type Direction = "up" | "down";

/** A TCP link in front of one or more relays, which records, throttles and breaks. Connections take turns. */
export async function link(...ports: number[]) {
  const sockets = new Set<Socket>();
  const state = {
    url: "",
    connections: 0,
    traffic: { up: [] as Buffer[], down: [] as Buffer[] },
    bytesPerSecond: Infinity,
    /** It breaks every connection, once, after this many more bytes. */
    breakAfter: { up: Infinity, down: Infinity },
    /** Whether it accepts connections and then says nothing. */
    silent: false,
    bytes: (direction: Direction) => state.traffic[direction].reduce((sum, { length }) => sum + length, 0),
  };
  const carry = async (from: Socket, to: Socket, direction: Direction) => {
    for await (const chunk of from as AsyncIterable<Buffer>) {
      if (state.silent) continue;
      if (state.bytesPerSecond < Infinity) await sleep((1000 * chunk.length) / state.bytesPerSecond);
      state.traffic[direction].push(chunk);
      await new Promise((resolve) => to.write(chunk, resolve));
      if ((state.breakAfter[direction] -= chunk.length) > 0) continue;
      state.breakAfter[direction] = Infinity;
      // What was written gets time to arrive.
      await sleep(100);
      for (const socket of sockets) socket.destroy();
    }
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: ports[state.connections++ % ports.length]!, host: "127.0.0.1", noDelay: true });
    const hangUp = () => [near, far].forEach((socket) => sockets.delete(socket.destroy()));
    for (const socket of [near, far]) sockets.add(socket.on("error", hangUp));
    carry(near, far, "up").then(hangUp, hangUp);
    carry(far, near, "down").then(hangUp, hangUp);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  state.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return state;
}
