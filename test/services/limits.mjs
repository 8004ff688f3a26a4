// Tries each limit with an input at it and one past it, and reports how each ended, and the CPU time that it took.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import WebSocket from "ws";
import { openMemory, replay, startRelay } from "../../dist/index.js";
import * as limits from "../../dist/limits.js";
import { openStore, pack } from "../../dist/store/index.js";
import { loadRemote } from "../../dist/sync/remote.js";

const folder = process.argv[2];
const [token, defer] = ["the-admin-token-of-the-tests", { defer: true }];
const relay = await startRelay({ port: 0, data: join(folder, "relay"), token });
const memory = await openMemory({ path: join(folder, "store"), model: "/no/such/model.gguf", meaning: false });
await memory.sync({ url: relay.url, create: token });
const store = openStore(memory.path);
const [base, headers] = [
  `${relay.url}/v1/stores/${store.keys.id}`,
  { authorization: `Bearer ${loadRemote(store).token}` },
];

const words = (bytes) => "ab c".repeat(Math.ceil(bytes / 4)).slice(0, bytes - 1) + "d";
const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
const refusal = (code) => Promise.reject(Object.assign(new Error(code), { code }));
const meta = { kind: "retraction", notes: [], reason: "forgotten" };

/** `invite` ignores the fields that it does not know, so its request can have any size and shape. */
async function post(body) {
  const response = await fetch(`${base}/invite`, { method: "POST", headers, body });
  await response.arrayBuffer();
  if (!response.ok) await refusal(String(response.status));
}
const invite = (extra) =>
  pack({ tokenHash: randomBytes(32).toString("hex"), role: "read", sealedName: Buffer.of(), extra });
const nested = (depth) => (depth === 0 ? 0 : [nested(depth - 1)]);

async function speak(bytes) {
  const socket = new WebSocket(`${base.replace("http", "ws")}/live`, { headers });
  await once(socket, "open");
  // Awareness is echoed.
  socket.send(Buffer.alloc(bytes, 1));
  const [outcome] = await Promise.race([once(socket, "message"), once(socket, "close")]);
  socket.terminate();
  if (typeof outcome === "number") await refusal(String(outcome));
}

async function idling() {
  const impatient = await startRelay({ port: 0, data: join(folder, "idle"), token, limits: { idleMs: 200 } });
  await once(connect(Number(new URL(impatient.url).port), "127.0.0.1").resume(), "close");
  await impatient.close();
  await refusal("closed");
}

const sketching = (registers) =>
  memory.sketch(file("a.csv", "user\nann\n"), { stream: `s${registers}`, id: "user", registers });

/** Each makes an input of the given size. */
const SIZED = {
  "LIMITS.labelBytes": (size) => memory.add({ text: "A note.", subject: words(size) }, defer),
  "LIMITS.routeByBytes": (size) => memory.add({ text: "Routed.", routeBy: words(size) }, defer),
  "LIMITS.questionBytes": (size) => memory.recall(words(size)),
  "LIMITS.routedNotes": (k) => memory.recall("note", { k }),
  // What surrounds the filler takes these many bytes.
  "LIMITS.headerBytes": async (size) => store.write([{ meta: { ...meta, filler: Buffer.alloc(size - 155) } }]),
  "LIMITS.payloadBytes": async (size) => store.write([{ meta, payload: [Buffer.alloc(size - 34)] }]),
  "LIMITS.blockBytes": async (size) => store.write([{ meta, block: { hash: "0".repeat(64), size } }]),
  "STATE_LIMITS.digits": (digits) => memory.state.add("n", "9".repeat(digits)),
  "STATE_LIMITS.nameLength": (length) => memory.state.set("v".repeat(length), 1),
  "STATE_LIMITS.textLength": (length) => memory.state.set("t", words(length)),
  "SKETCH_LIMITS.maxRegisters": sketching,
  "RELAY_LIMITS.messageBytes": (size) =>
    post(invite(Buffer.alloc(size - invite(Buffer.alloc(2 ** 16)).length + 2 ** 16))),
  "RELAY_LIMITS.socketMessageBytes": speak,
  "MESSAGE_LIMITS.values": (values) => post(invite(Array(values - 9).fill({}))),
  "MESSAGE_LIMITS.depth": (depth) => post(invite(nested(depth - 1))),
};

const { LIMITS, RELAY_LIMITS, REPLAY_LIMITS, SKETCH_LIMITS, MESSAGE_LIMITS } = limits;
const flood = (items) =>
  Buffer.concat([Buffer.from(`dd${items.toString(16).padStart(8, "0")}`, "hex"), Buffer.alloc(items, 0x80)]);
const put = async (body) => refusal(String((await fetch(`${base}/put`, { method: "POST", headers, body })).status));
const exercise = (fields) =>
  replay({ generate: 1, ...fields }, { model: "/no/such/model.gguf" }).catch((error) =>
    refusal(/too big/i.test(error.message) ? error.code : error.message),
  );

/** Only refusals: the input at the limit takes minutes, or the input is the worst that fits under another limit. */
const PAST = {
  "a text": () => memory.add(words(LIMITS.textBytes + 1), defer),
  "too few registers": () => sketching(SKETCH_LIMITS.minRegisters / 2),
  "a message of empty maps": () => put(flood(RELAY_LIMITS.messageBytes - 5)),
  "as many wrong values as a message may have": () => put(flood(MESSAGE_LIMITS.values - 1)),
  "a message of nested arrays": () => put(Buffer.alloc(RELAY_LIMITS.messageBytes, 0x91)),
  "a silent connection": idling,
  "an invite of 64 MB": () => memory.join(`masread1:${"A".repeat(2 ** 26)}`),
  "a bundle's record of 4 GB": async () => {
    await memory.export(join(folder, "bundle"));
    return memory.import(file("bundle", readFileSync(join(folder, "bundle")).fill(255, 48, 52)));
  },
  "an exercise's file": () => replay(file("exercise.yaml", "#".repeat(REPLAY_LIMITS.exerciseBytes + 1))),
  "an exercise's logs": () => exercise({ logs: Array(REPLAY_LIMITS.logs + 1).fill({ file: "a.csv" }) }),
  "an exercise's generated logs": () => exercise({ generate: REPLAY_LIMITS.generatedLogs + 1 }),
  "an exercise's writers": () => exercise({ writers: REPLAY_LIMITS.writers + 1 }),
  "an exercise's contamination": () => exercise({ contamination: [REPLAY_LIMITS.contamination + 1] }),
};

let slowest = { seconds: 0 };
async function attempt(name, work) {
  const before = process.cpuUsage();
  const outcome = await work().then(
    () => "taken",
    (error) => error.code ?? error.message,
  );
  const { user, system } = process.cpuUsage(before);
  if ((user + system) / 1e6 > slowest.seconds) slowest = { name, seconds: (user + system) / 1e6 };
  return outcome;
}

const outcomes = {};
for (const [name, work] of Object.entries(SIZED)) {
  const limit = name.split(".").reduce((group, key) => group[key], limits);
  const past = name.endsWith("Registers") ? 2 * limit : limit + 1;
  outcomes[name] = [await attempt(name, () => work(limit)), await attempt(name, () => work(past))].join(", then ");
}
for (const [name, work] of Object.entries(PAST)) outcomes[name] = await attempt(name, work);
const { ok } = await memory.verify();
console.log(JSON.stringify({ outcomes, ok, slowest, megabytes: process.resourceUsage().maxRSS / 1000 }));
store.close();
await Promise.all([memory.close(), relay.close()]);
