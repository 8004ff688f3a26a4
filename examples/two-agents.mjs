// Two agents, each with a replica of its own, share a memory through a relay. All three could be on different machines.
//
//     node examples/two-agents.mjs
import { randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openMemory, startRelay } from "masread";

const folder = await mkdtemp(join(tmpdir(), "masread-example-"));
const token = randomUUID();
const relay = await startRelay({ port: 0, data: join(folder, "relay"), token });
const monitor = await openMemory({ path: join(folder, "monitor"), watch: true });
const planner = await openMemory({ path: join(folder, "planner"), watch: true });

async function arrival(memory, writer) {
  for await (const _ of memory.changes()) {
    const { notes } = await memory.list({ writer });
    if (notes.length > 0) return notes[0];
  }
}

try {
  await monitor.sync({ url: relay.url, create: token });
  await planner.join((await monitor.invite({ name: "planner" })).invite);

  await monitor.add({ text: "Pump 7 is offline.", writer: "monitor" });
  await arrival(planner, "monitor");
  const { answer, sources } = await planner.ask("Which pump is offline?");
  console.log(`The planner asks which pump is offline: ${answer} (says ${sources[0].writer})`);

  await planner.add({ text: "Pump 7 is repaired.", writer: "planner", replaces: sources[0].id });
  console.log(`The monitor learns: ${(await arrival(monitor, "planner")).text}`);
} finally {
  await Promise.all([monitor.close(), planner.close()]);
  await relay.close();
  await rm(folder, { recursive: true });
}
