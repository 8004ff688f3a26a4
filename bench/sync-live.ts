/** How soon live replicas can search a note after another has added it. All replicas share this one process. */
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { watch } from "../sync/index.ts";
import type { WatchOptions } from "../sync/index.ts";
import { printTable } from "./report.ts";
import { addNote } from "./sync-notes.ts";
import { newReplica, newStore } from "./sync-rig.ts";

/** Between notes, so that each finds the clients at rest. */
const REST_MS = 500;

const { values } = parseArgs({
  options: {
    data: { type: "string" },
    clients: { type: "string", default: "100" },
    notes: { type: "string", default: "20" },
  },
});

async function delaysOf(clients: number): Promise<number[]> {
  const { relay, owner } = await newStore();
  const stop = new AbortController();
  const { signal } = stop;
  // y-websocket listens for the process's exit once for each client.
  setMaxListeners(0, signal, process);
  const watchers = [watch(owner, { signal })];
  const delays: number[] = [];
  let [added, connected] = [0, 0];
  for (let n = 0; n < clients; n++) {
    const onSync: WatchOptions["onSync"] = ({ received }) => {
      if (received.fragments > 0) delays.push(performance.now() - added);
      else connected++;
    };
    watchers.push(watch(await newReplica(owner), { signal, onSync }));
  }
  const until = async (reached: () => boolean): Promise<void> => {
    while (!reached()) await sleep(REST_MS / 10);
    await sleep(REST_MS);
  };
  await until(() => connected >= clients);
  for (let n = 1; n <= Number(values.notes); n++) {
    added = performance.now();
    await addNote(owner, `Pump ${n} is offline.`);
    await until(() => delays.length >= n * clients);
  }
  stop.abort();
  await Promise.all(watchers);
  await relay.end();
  return delays;
}

const rows = [];
for (const clients of [1, Number(values.clients)]) {
  const delays = (await delaysOf(clients)).sort((a, b) => a - b);
  const quantiles = [0.5, 0.95, 1].map((share) => delays[Math.ceil(share * delays.length) - 1]!.toFixed(0));
  rows.push([clients, delays.length, ...quantiles]);
}
printTable(
  "From the start of `add` on one watching replica until the note is durable and indexed on another",
  ["Live clients", "n", "Median, ms", "p95, ms", "Slowest, ms"],
  rows,
);
