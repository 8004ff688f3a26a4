import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Rooms } from "./rooms.ts";
import type { Service } from "./service.ts";

/** What one relay process has done. No label names a store or a token. */
export class Metrics {
  readonly registry = new Registry();
  readonly requests = new Histogram({
    name: "masread_request_seconds",
    help: "Time to answer a request, by call and HTTP status.",
    labelNames: ["call", "status"],
    registers: [this.registry],
  });
  readonly blockBytes = new Counter({
    name: "masread_block_bytes_total",
    help: "Bytes of blocks received (in) and sent (out).",
    labelNames: ["direction"],
    registers: [this.registry],
  });

  constructor(service: Service, rooms: Rooms) {
    const registers = [this.registry];
    const fragments = new Counter({ name: "masread_fragments_total", help: "Fragments added to a log.", registers });
    service.on("fragments", (added) => fragments.inc(added));
    const gauge = (name: string, help: string, read: () => number): Gauge =>
      new Gauge({
        name,
        help,
        registers,
        collect(): void {
          this.set(read());
        },
      });
    gauge("masread_live_clients", "Open WebSocket connections.", () => rooms.clients.size);
    gauge("process_resident_memory_bytes", "Resident memory of the process.", () => process.memoryUsage.rss());
  }
}
