/** A relay in a process of its own, and replicas of one store on it, all in a temporary folder. */
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openStore } from "../store/index.ts";
import type { Store } from "../store/index.ts";
import { createInvite, joinStore, parseInvite, syncOnce } from "../sync/index.ts";
import type { Job } from "./sync-process.ts";

export interface Outcome {
  url: string;
  /** Of the job alone, without starting Node. */
  ms: number;
  peakBytes: number;
}

export interface Child extends Outcome {
  /** Ends the process, and returns its last figures. */
  end(): Promise<Outcome>;
}

const root = mkdtempSync(join(tmpdir(), "masread-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

export const newFolder = (): string => mkdtempSync(join(root, "folder-"));

export async function start(job: Job): Promise<Child> {
  const child = fork(new URL("sync-process.js", import.meta.url), [JSON.stringify(job)]);
  const exited = once(child, "exit");
  const next = async (): Promise<Outcome> => {
    const failed = exited.then(() => Promise.reject(new Error(`The job "${job.job}" failed.`)));
    return (await Promise.race([once(child, "message"), failed]))[0] as Outcome;
  };
  const end = async (): Promise<Outcome> => {
    child.send("report");
    const outcome = await next();
    child.disconnect();
    await exited;
    return outcome;
  };
  return { ...(await next()), end };
}

export const finish = async (job: Job): Promise<Outcome> => (await start(job)).end();

export async function newStore(): Promise<{ relay: Child; owner: Store }> {
  const token = randomUUID();
  const relay = await start({ job: "relay", data: newFolder(), token });
  const owner = openStore(newFolder(), {});
  await syncOnce(owner, { url: relay.url, create: token });
  return { relay, owner };
}

export async function newReplica(owner: Store): Promise<Store> {
  return joinStore(newFolder(), parseInvite((await createInvite(owner)).line));
}
