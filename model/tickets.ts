/**
 * The machine's queue for its cores: a folder with one empty file for each process that computes or waits to. As in
 * Lamport's bakery, a ticket is numbered above all others, and its holder goes when no lower one is left.
 */
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder } from "./catalog.ts";
import { isRunning } from "./running.ts";

/** Only the next in line looks often, since each look takes a core from the model for a moment. */
const LOOK_MS = { next: 10, perOther: 50 };
const TOUCH_MS = 500;
/** A ticket that is not touched for this long is of a process that was suspended, or whose id was used again. */
const STALE_MS = 5000;
/** Cores past these count as one set, which keeps a ticket's name short. */
const CORE_BITS = 256n;

const NAME = /^(\d{15})-(\d+)-([0-9a-f]+)-\w+$/;

/** The cores that this process may run on, as a mask. Only Linux says, and elsewhere all processes share all. */
function ownCores(): bigint {
  const status = process.platform === "linux" ? readFileSync("/proc/self/status", "latin1") : "";
  const mask = BigInt(`0x${/^Cpus_allowed:\s*(\S+)/m.exec(status)?.[1]!.replaceAll(",", "") ?? "1"}`);
  return mask >> CORE_BITS ? (1n << CORE_BITS) - 1n : mask;
}

class Ticket {
  readonly #folder = join(cacheFolder(), "turns");
  readonly #cores = ownCores();
  #name = "";

  /** Of two that draw at once, the one that wrote last sees the other: it waits for a lower ticket, and redraws at a higher. */
  constructor() {
    mkdirSync(this.#folder, { recursive: true });
    for (let last = this.#rivals().at(-1); ; this.giveBack()) {
      const number = String(Number(last?.split("-")[0] ?? 0) + 1).padStart(15, "0");
      this.#name = `${number}-${process.pid}-${this.#cores.toString(16)}-${randomBytes(4).toString("hex")}`;
      writeFileSync(this.#path, "");
      last = this.#rivals().at(-1);
      if (last === this.#name || last === undefined) return;
    }
  }

  get #path(): string {
    return join(this.#folder, this.#name);
  }

  /** How many go first. Tickets that nobody stands behind are thrown away. */
  ahead(): number {
    return this.#rivals().filter((name) => {
      if (name >= this.#name) return false;
      const path = join(this.#folder, name);
      const touched = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Math.abs(Date.now() - touched) < STALE_MS && isRunning(Number(name.split("-")[1]))) return true;
      rmSync(path, { force: true });
      return false;
    }).length;
  }

  touch(): void {
    utimes(this.#path, new Date(), new Date(), () => {});
  }

  giveBack(): void {
    rmSync(this.#path, { force: true });
  }

  /** The tickets for any of our cores, lowest first. */
  #rivals(): string[] {
    const shares = (name: string): boolean => (BigInt(`0x${NAME.exec(name)?.[3] ?? 0}`) & this.#cores) !== 0n;
    return readdirSync(this.#folder).filter(shares).sort();
  }
}

/** The queue only saves time, so work goes ahead without it where the cache is read-only, full or just deleted. */
function ifPossible<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** Waits until no process that came earlier uses these cores. Returns the way to let the next one go. */
export async function takeTicket(signal?: AbortSignal): Promise<() => void> {
  const ticket = process.env["MASREAD_TURNS"] === "off" ? undefined : ifPossible(() => new Ticket());
  if (!ticket) return () => {};
  const touching = setInterval(() => ticket.touch(), TOUCH_MS).unref();
  const giveBack = (): void => {
    clearInterval(touching);
    ifPossible(() => ticket.giveBack());
  };
  try {
    for (let ahead; (ahead = ifPossible(() => ticket.ahead()));)
      await sleep(LOOK_MS.next + (ahead - 1) * LOOK_MS.perOther, undefined, { signal });
    return giveBack;
  } catch (error) {
    giveBack();
    throw error;
  }
}
