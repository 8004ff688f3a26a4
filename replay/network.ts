import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { codeOf } from "../errors.ts";
import { openMemory, startRelay } from "../memory/index.ts";
import type { Memory, Relay } from "../memory/index.ts";
import type { CallOptions } from "../progress.ts";
import { openStore } from "../store/index.ts";
import type { Exercise } from "./exercise.ts";
import { randomFor } from "./generate.ts";

/** An exercise must not fail for the default budget. Its size is bounded by its own limits. */
const DISK_BUDGET = Number.MAX_SAFE_INTEGER;

/** The latent-only replicas of one exercise, and the relay on loopback between them. All of it lives in one folder. */
export class Network {
  readonly #folder: string;
  readonly #exercise: Exercise;
  readonly #options: CallOptions;
  readonly #token = randomBytes(32).toString("hex");
  #relay: Relay | undefined;

  constructor(folder: string, exercise: Exercise, options: CallOptions) {
    this.#folder = folder;
    this.#exercise = exercise;
    this.#options = options;
  }

  /** Ids depend on the key, and break ties. So the key comes from the seed, unless `MASREAD_KEY` sets it. */
  async open(name: string): Promise<Memory> {
    const { seed, model } = this.#exercise;
    const path = join(this.#folder, name);
    const secret = process.env["MASREAD_KEY"] ? undefined : createHash("sha256").update(`replay ${seed}`).digest();
    openStore(path, { secret, latentOnly: true, diskBudget: DISK_BUDGET }).close();
    return openMemory({ path, model });
  }

  /** Each replica loads the model, so only one is open at a time besides the reader. */
  async using<Result>(name: string, work: (memory: Memory) => Promise<Result>): Promise<Result> {
    const memory = await this.open(name);
    return work(memory).finally(() => memory.close());
  }

  async sync(memory: Memory, options: CallOptions = this.#options): Promise<void> {
    this.#relay ??= await startRelay({ port: 0, data: join(this.#folder, "relay"), token: this.#token });
    await memory.sync({ ...options, url: this.#relay.url, create: this.#token });
  }

  /** A writer's sync, with the faults that the seed deals it. The reader looks in after each attempt. */
  async deliver(writer: string, reader: Memory): Promise<void> {
    const { seed, delivery } = this.#exercise;
    const random = randomFor(seed, `delivery ${writer}`);
    const [lost, interrupted, repeated] = [delivery.lose, delivery.interrupt, delivery.repeat].map(
      (chance) => random() < chance,
    );
    if (lost) return;
    await this.using(writer, async (memory) => {
      if (interrupted) {
        await this.#breakOff(memory);
        await this.sync(reader);
      }
      await this.sync(memory);
      await this.sync(reader);
      if (repeated) await reader.import((await memory.export(join(this.#folder, "again.bundle"))).path);
    });
  }

  /** Stops a sync once its fragments have gone and its blocks are under way. */
  async #breakOff(memory: Memory): Promise<void> {
    const controller = new AbortController();
    const onProgress: CallOptions["onProgress"] = ({ unit }) => unit === "bytes" && controller.abort();
    await this.sync(memory, { signal: controller.signal, onProgress }).catch((error: unknown) => {
      if (codeOf(error) !== "ABORTED") throw error;
    });
  }

  async close(): Promise<void> {
    await this.#relay?.close();
  }
}
