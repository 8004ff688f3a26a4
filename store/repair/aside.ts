/** A repair deletes nothing that it cannot make again. What it takes out of a store waits here. */
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { move } from "../../paths.ts";
import { FILES } from "../folder.ts";

/** Of the repair that is under way, or was cut short. */
export const pendingFolder = (folder: string): string => join(folder, FILES.damaged, "pending");

export function makePending(folder: string): string {
  mkdirSync(pendingFolder(folder), { recursive: true, mode: 0o700 });
  return pendingFolder(folder);
}

/** Gives the pending folder a name of its own. */
export function shelvePending(folder: string): string {
  const shelved = join(folder, FILES.damaged, new Date().toISOString().replace(/\D/g, ""));
  move(makePending(folder), shelved);
  return shelved;
}

/** Keeps what was set aside only if something is lost, with the list of that. Returns where. */
export function closePending(folder: string, lost: string[]): string | undefined {
  if (lost.length === 0) {
    if (existsSync(pendingFolder(folder))) rmSync(pendingFolder(folder), { recursive: true });
    return undefined;
  }
  writeFileSync(join(makePending(folder), "lost.txt"), `${lost.join("\n")}\n`, { flush: true });
  return shelvePending(folder);
}
