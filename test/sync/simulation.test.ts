/** The protocol core against the real relay service, over a network that a seed controls. */
import { deepStrictEqual } from "node:assert";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MasreadError } from "../../errors.ts";
import { route, Tagger } from "../../routing/index.ts";
import { openStore } from "../../store/index.ts";
import type { FragmentId, NoteId, Store } from "../../store/index.ts";
import { exchangeFragments } from "../../sync/fragments.ts";
import { mergeStores } from "../../sync/index.ts";
import { RELAY_LIMITS } from "../../limits.ts";
import type { Peer } from "../../sync/protocol.ts";
import { fileBlobs } from "../../sync/relay/blobs.ts";
import { Service } from "../../sync/relay/service.ts";
import { openSqlite } from "../../sync/relay/sqlite.ts";
import { Transfer } from "../../sync/transfer.ts";
import { addNotes, folder, idsOf, SCRATCH } from "./world.ts";

const SEEDS = 200;
const REPLICAS = 5;
const STEPS = 24;
const NAMES = ["Ines", "Pump Seven", "Gate Four", "Lisbon", "Marek"];
const QUESTIONS = NAMES.map((name) => `Who depends on ${name}?`);

/** How often each fault happened, over all seeds. */
const faults = { lostRequest: 0, lostReply: 0, repeat: 0, late: 0, partition: 0, restart: 0, clone: 0, restore: 0 };

class World {
  readonly replicas: Store[];
  /** What each replica has ever held. */
  readonly held: Set<FragmentId>[];
  readonly purged = new Set<NoteId>();
  readonly cutOff: boolean[] = [];
  /** Requests that are still somewhere in the network. */
  readonly delayed: (() => Promise<unknown>)[] = [];
  readonly #root: string;
  readonly #numbers: number[];
  #relay!: ReturnType<typeof openSqlite>;
  #service!: Service;
  #clock = 0;
  calm = false;

  /** `template` holds an empty replica, and a relay that knows its store. */
  constructor(seed: number, template: string, root: string) {
    this.#root = root;
    this.#numbers = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 1000 });
    this.replicas = Array.from({ length: REPLICAS }, (_, n) => this.#copy(join(template, "replica"), n));
    this.held = this.replicas.map(() => new Set());
    for (const name of ["relay.db", "backup.db"]) copyFileSync(join(template, "relay.db"), join(root, name));
    this.#startRelay();
  }

  below(limit: number): number {
    this.#numbers.unshift(this.#numbers.pop()!);
    return this.#numbers[0]! % limit;
  }

  #copy(from: string, n: number): Store {
    const to = join(this.#root, `replica-${n}`);
    mkdirSync(to, { recursive: true });
    for (const name of ["store.db", "key"]) copyFileSync(join(from, name), join(to, name));
    return openStore(to);
  }

  #startRelay() {
    this.#relay = openSqlite(join(this.#root, "relay.db"));
    this.#service = new Service({ sql: this.#relay, blobs: fileBlobs(this.#root), staging: this.#root }, RELAY_LIMITS);
  }

  #direct(): Peer {
    return this.#service.peer({ store: this.replicas[0]!.keys.id, hash: "", role: "owner", lineage: "" });
  }

  #network(n: number): Peer {
    const fail = (fault: keyof typeof faults) => {
      faults[fault]++;
      return new MasreadError("FAILED", fault);
    };
    const call: Peer["call"] = async (name, request) => {
      const deliver = () => this.#direct().call(name, request);
      if (this.calm) return deliver();
      if (this.cutOff[n]) throw fail("partition");
      // Waiting lets the calls of other syncs overtake this one.
      for (let turns = this.below(3); turns > 0; turns--) await new Promise(setImmediate);
      const fate = this.below(30);
      if (fate === 0) throw fail("lostRequest");
      if (fate < 4 && name === "put") {
        this.delayed.push(deliver);
        throw fail("late");
      }
      if (fate === 4) await deliver().then(() => faults.repeat++);
      const response = await deliver();
      if (fate === 5) throw fail("lostReply");
      return response;
    };
    return { ...this.#direct(), call };
  }

  /** Whenever a sync reports success, the relay holds all that the replica held at its start. */
  async sync(n: number) {
    const store = this.replicas[n]!;
    const before = idsOf(store);
    const transfer = new Transfer(store, {});
    try {
      await exchangeFragments(transfer, this.#network(n), false);
    } catch (error) {
      if (error instanceof MasreadError && error.message in faults) return;
      throw error;
    }
    deepStrictEqual([...transfer.refused.values(), ...(await this.#direct().call("lacking", before))], []);
  }

  async write(store: Store) {
    const live = store.notes.list({});
    const old = live[this.below(live.length || 1)];
    const kind = old ? this.below(7) : 0;
    const text = `${NAMES[this.below(NAMES.length)]} depends on ${NAMES[this.below(NAMES.length)]}.`;
    if (kind < 5) await addNotes(store, [{ text, at: ++this.#clock, replaces: kind === 4 ? [old!] : [] }]);
    else if (kind === 5) store.retract([old!], "forgotten");
    else {
      store.purge([old!]);
      this.purged.add(old!);
    }
  }

  async step() {
    const [n, other] = [this.below(REPLICAS), this.below(REPLICAS)];
    const store = this.replicas[n]!;
    const action = this.below(24);
    if (action < 11) await this.write(store);
    // The two may be one replica, as when `sync` runs beside `sync --watch`.
    else if (action < 17) await Promise.all([this.sync(n), this.sync(other)]);
    else if (action === 17) this.cutOff[n] = !this.cutOff[n];
    else if (action === 18) await this.delayed.splice(this.below(this.delayed.length || 1), 1)[0]?.();
    else if (action === 19) await mergeStores(store, this.replicas[other]!);
    else if (action < 22) await this.#restartReplica(n, action === 21 ? other : n);
    else await this.#restartRelay(action === 23);
    for (const i of new Set([n, other])) {
      const now = new Set(idsOf(this.replicas[i]!));
      const lost = [...this.held[i]!].filter((id) => !now.has(id));
      deepStrictEqual(lost, []);
      this.held[i] = now;
    }
  }

  /** With another replica as `source`, its folder is copied over this one, cursor and all. */
  async #restartReplica(n: number, source: number) {
    faults[n === source ? "restart" : "clone"]++;
    const from = this.replicas[source]!;
    await mergeStores(from, this.replicas[n]!);
    from.db.scrub();
    this.replicas[n]!.close();
    this.replicas[n] = n === source ? openStore(from.folder) : this.#copy(from.folder, n);
  }

  /** It is backed up at each restart, unless it comes back from the last backup. */
  async #restartRelay(restore: boolean) {
    faults[restore ? "restore" : "restart"]++;
    await this.#relay.close();
    const [live, backup] = [join(this.#root, "relay.db"), join(this.#root, "backup.db")];
    copyFileSync(restore ? backup : live, restore ? live : backup);
    this.#startRelay();
  }

  async settle() {
    this.calm = true;
    for (const deliver of this.delayed) await deliver();
    for (let pass = 0; pass < 2; pass++) for (let n = 0; n < REPLICAS; n++) await this.sync(n);
    return (await this.#direct().call("log", 0)).digest;
  }

  async close() {
    for (const store of this.replicas) store.close();
    await this.#relay.close();
    rmSync(this.#root, { recursive: true });
  }
}

async function makeTemplate(): Promise<string> {
  const template = folder(SCRATCH);
  const store = openStore(join(template, "replica"), { secret: Buffer.alloc(32, 7) });
  const sql = openSqlite(join(template, "relay.db"));
  const { access } = new Service({ sql, blobs: fileBlobs(template), staging: template }, RELAY_LIMITS);
  const publicKey = store.keys.publicKey.export({ format: "der", type: "spki" });
  await access.register(store.keys.id, { publicKey, tokenHash: "" });
  store.close();
  await sql.close();
  return template;
}

test(`five replicas end with equal digests and routes, whatever the network does (${SEEDS} seeds)`, async () => {
  const template = await makeTemplate();
  let routed = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const world = new World(seed, template, join(template, `seed-${seed}`));
    try {
      for (let step = 0; step < STEPS; step++) await world.step();
      const digest = await world.settle();
      const tagger = new Tagger(world.replicas[0]!.keys);
      const views = world.replicas.map((store) => ({
        digest: store.fragments.digest(),
        routes: QUESTIONS.map((question) => route(store.tagIndex(), tagger, question, 5).notes),
        lost: world.held.flatMap((ids) => [...ids]).filter((id) => store.fragments.lacks(id)),
        unpurged: [...world.purged].flatMap((note) => store.unpurged(note)),
      }));
      expect(views).toEqual(views.map(() => ({ digest, routes: views[0]!.routes, lost: [], unpurged: [] })));
      routed += views[0]!.routes.flat().length;
    } catch (cause) {
      throw new Error(`Seed ${seed} failed.`, { cause });
    } finally {
      await world.close();
    }
  }
  expect(routed).toBeGreaterThan(5 * SEEDS);
  expect(Object.entries(faults).filter(([, times]) => times < 20)).toEqual([]);
}, 300_000);
