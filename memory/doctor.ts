/** Looks at all that masread needs of a machine. It makes no store, and fetches and loads no model. */
import { existsSync } from "node:fs";
import { mkdtemp, rmdir, stat, statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import prettyBytes from "pretty-bytes";
import { toMasreadError } from "../errors.ts";
import {
  cacheFolder,
  checkModel,
  DEFAULT_MODEL,
  describeBackend,
  EMBEDDER,
  findModel,
  pinned,
  requireHub,
  requireRoom,
  roomFor,
} from "../model/index.ts";
import type { CallOptions } from "../progress.ts";
import { sqliteVersion } from "../store/index.ts";
import { reachRelay, remoteOf } from "../sync/index.ts";
import { VERSION } from "../version.ts";
import { isAbsent } from "./engines.ts";
import type { Replica } from "./replica.ts";

/** Room for the blocks of a few paragraphs, or for the state of one read. */
const WORKING_BYTES = 100e6;

export interface Check {
  name: "node" | "sqlite" | "llama.cpp" | "store" | "temp" | "cache" | "model" | "network" | "memory" | "relay";
  /** With a warning, `add` and `ask` still work. */
  status: "ok" | "warning" | "failed";
  /** What was found. Unless that is ok, also the way out. */
  message: string;
}

export interface DoctorResult {
  /** Whether no check failed. */
  ok: boolean;
  checks: Check[];
}

/** A look gives what it found or a warning, or throws. */
type Look = () => Promise<string | { warning: string }>;

/** Its failure is only a warning. */
function mildly(look: Look): Look {
  return () => look().catch((error: unknown) => ({ warning: toMasreadError(error).message }));
}

async function lookAtNode(): ReturnType<Look> {
  const found = `masread ${VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`;
  if (process.versions.node.localeCompare("20.19", "en", { numeric: true }) >= 0) return found;
  throw new Error(`${found}. It needs Node 20.19 or later.`);
}

/** Only writing shows that one may: permissions say nothing of Windows' lists, or of a network's share. */
async function lookAtFolder(path: string, needed: number, setting: string): Promise<string> {
  let nearest = path;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  try {
    await rmdir(await mkdtemp(join(nearest, ".masread-doctor-")));
  } catch (cause) {
    const why = `${nearest} is read-only, or no folder that this user may write in`;
    throw new Error(`${why}. Make it writable, or name another with ${setting}.`, { cause });
  }
  const { bavail, bsize } = await statfs(nearest);
  const found = `${path} has ${prettyBytes(bavail * bsize)} free`;
  if (bavail * bsize >= needed) return found;
  throw new Error(`${found}, and needs ${prettyBytes(needed)}. Make room, or name another with ${setting}.`);
}

async function lookAtStore(replica: Replica): ReturnType<Look> {
  const found = await lookAtFolder(replica.path, WORKING_BYTES, "--store");
  if (!replica.exists) return `${found}; the first write makes the store`;
  return `${found}, and holds ${replica.store.notes.count()} notes`;
}

async function lookAtModel(model: string): ReturnType<Look> {
  if (!(await isAbsent(model))) {
    await checkModel(model);
    return `${model} is here`;
  }
  const size = pinned(model)?.bytes.published;
  return {
    warning: `${model} is fetched at first use, or by \`masread encode\`${size ? ` (${prettyBytes(size)})` : ""}.`,
  };
}

async function lookAtMemory(model: string): ReturnType<Look> {
  const file = await findModel(model);
  const weights = file ? (await stat(file.path)).size : pinned(model)?.bytes.imported;
  if (weights === undefined) return { warning: `What ${model} needs is known once it is here.` };
  const { needed, limit } = roomFor(weights);
  if (!(await describeBackend().catch(() => undefined))?.gpu) requireRoom(model, weights);
  const found = `${prettyBytes(limit)}, of which ${model} needs at least ${prettyBytes(needed)}`;
  if (limit >= 2 * needed) return found;
  return { warning: `${found}. Long notes take more: if it is slow or gets killed, choose a smaller model.` };
}

async function looksAt(replica: Replica, options: CallOptions): Promise<Partial<Record<Check["name"], Look>>> {
  const opens = replica.tryOpening() === undefined;
  const model = opens ? replica.model : (replica.chosenModel ?? DEFAULT_MODEL);
  const meaning = (opens || !replica.exists) && replica.meaning;
  const lacking: string[] = [];
  for (const name of meaning ? [model, EMBEDDER.name] : [model]) if (await isAbsent(name)) lacking.push(name);
  const sizes = lacking.flatMap((name) => Object.values(pinned(name)?.bytes ?? {}));
  const fetching = sizes.reduce((sum, size) => sum + size, 0);
  // Once the language model is here, the cache and the network can be done without.
  const forFetching = (look: Look): Look => (lacking.includes(model) ? look : mildly(look));
  return {
    node: lookAtNode,
    sqlite: async () => `SQLite ${sqliteVersion()}`,
    "llama.cpp": async () => {
      const { gpu, threads } = await describeBackend();
      return gpu ? `on the GPU, by ${gpu}` : `on the CPU, with ${threads} thread${threads === 1 ? "" : "s"}`;
    },
    store: () => lookAtStore(replica),
    temp: () => lookAtFolder(tmpdir(), WORKING_BYTES, process.platform === "win32" ? "TEMP" : "TMPDIR"),
    cache: forFetching(() => lookAtFolder(cacheFolder(), fetching, "MASREAD_CACHE")),
    model: () => lookAtModel(model),
    network: forFetching(async () =>
      lacking.length > 0 ? `${await requireHub(options.signal)} answers` : "not needed: no model is left to fetch",
    ),
    memory: () => lookAtMemory(model),
    ...(opens &&
      remoteOf(replica.store) && {
        relay: mildly(async () => `${await reachRelay(replica.store, options)} answers`),
      }),
  };
}

export async function doctor(replica: Replica, options: CallOptions): Promise<DoctorResult> {
  const checks: Check[] = [];
  for (const [name, look] of Object.entries(await looksAt(replica, options)) as [Check["name"], Look][]) {
    try {
      const found = await look();
      const isOk = typeof found === "string";
      checks.push({ name, status: isOk ? "ok" : "warning", message: isOk ? found : found.warning });
    } catch (error) {
      checks.push({ name, status: "failed", message: toMasreadError(error).message });
    }
    options.signal?.throwIfAborted();
  }
  return { ok: checks.every(({ status }) => status !== "failed"), checks };
}
