// Writes the fixtures of a release, with that release's own build: node test/stored/write.mjs DIST/index.js FOLDER
// A folder is written once, and never changed. Its keys and tokens protect nothing.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [library, folder] = process.argv.slice(2).map((path) => resolve(path));
const { openMemory, startRelay } = await import(pathToFileURL(library).href);
const [model, defer, token] = ["smollm2-135m", { defer: true }, "the-admin-token-of-the-fixtures"];
const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
mkdirSync(folder);

const memory = await openMemory({ path: join(folder, "store"), model });
await memory.init({ diskBudget: 7e9 });
const { ids: old } = await memory.add({ text: "Gate code 4410", at: "2025-03-01T08:00Z" }, defer);
await memory.add({ text: "Gate code 9027", replaces: old, at: "2025-03-02T08:00Z" }, { encode: true });
await memory.add(
  { text: "She bought a Toyota.", subject: "Inès", scope: "people", writer: "clerk", ref: "t-12" },
  defer,
);
await memory.add({ text: "Key under the mat.", routeBy: "spare latch" }, defer);
await memory.add({ files: [file("notes.md", "# Pumps\n\nPump 7 is offline.\n")] }, defer);
await memory.forget((await memory.add("Road 5 is shut.", defer)).ids);
await memory.forget((await memory.add("The vault code is 1881.", defer)).ids, { purge: true });

// One group is counted exactly, and one by registers. The last line has no end, so it is a fragment of its own.
const visits = Array.from({ length: 400 }, (_, i) => JSON.stringify({ user: `u${i}`, site: i < 5 ? "few" : "many" }));
const log = file("visits.jsonl", visits.join("\n"));
await memory.sketch(log, { stream: "users", id: "user", by: "site" });
await memory.sketch(log, { stream: "dropped", id: "site" });
await memory.forget({ stream: "dropped" });

await memory.state.set("x", 4, { key: "once", writer: "clerk" });
await memory.state.apply(file("state.txt", 'mode = "eco"\nx += 1.5\ny = x\nswap x mode\n'));

const level = (i) => (i === 700 ? 95 : 20 + ((i * 7) % 5) / 10);
const points = Array.from({ length: 800 }, (_, i) => `${new Date(1.74e12 + i * 3e5).toISOString()},${level(i)}`);
await memory.sense(file("boiler.csv", ["time,value", ...points].join("\n")), defer);

const relay = await startRelay({ port: 0, data: join(folder, "relay"), token });
await memory.sync({ url: relay.url, create: token });
file("invite.txt", `${(await memory.invite({ name: "laptop" })).invite}\n`);
await relay.close();
await memory.export(join(folder, "store.bundle"));

const { notes, fragments, digest } = await memory.status();
const reads = {
  totals: { notes, fragments, digest },
  list: await memory.list(),
  replaced: await memory.show(old[0]),
  count: await memory.count("users", { groups: true }),
  state: await memory.state.get(),
  history: await memory.state.history("x"),
};
file("reads.json", `${JSON.stringify(reads, undefined, 2)}\n`);
await memory.close();

const latent = await openMemory({ path: join(folder, "latent"), model });
await latent.init({ latentOnly: true });
await latent.add("Dock code 3158");
await latent.close();

for (const name of ["visits.jsonl", "state.txt", "boiler.csv", "store/.gitignore", "latent/.gitignore"])
  rmSync(join(folder, name));
