import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { MasreadError } from "../errors.ts";
import { canonicalModel, DEFAULT_MODEL } from "../model/index.ts";
import type { Engine } from "../model/index.ts";
import { realPath } from "../paths.ts";
import type { CallOptions } from "../progress.ts";
import { Tagger } from "../routing/index.ts";
import { openStore, storeExists } from "../store/index.ts";
import type { Founding, Store } from "../store/index.ts";
import { Engines } from "./engines.ts";
import type { Loading } from "./engines.ts";

export const STORE_NAME = ".masread";

function* upwards(): Generator<string> {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    yield folder;
    if (dirname(folder) === folder) return;
  }
}

/** `MASREAD_STORE`, else the nearest store upwards, else where a new one goes: at the git root, or here. */
function locateStore(): string {
  const named = process.env["MASREAD_STORE"];
  if (named) return named;
  const folders = [...upwards()];
  const home =
    folders.find((folder) => storeExists(join(folder, STORE_NAME))) ??
    folders.find((folder) => existsSync(join(folder, ".git")));
  return join(home ?? process.cwd(), STORE_NAME);
}

/** The parts that every call works on. Each is opened when it is first needed. */
export class Replica {
  readonly path: string;
  #model: string | undefined;
  readonly #meaning: boolean;
  #opened: { store: Store; tagger: Tagger } | undefined;
  /** Whether a call may wait for a model's download. */
  readonly download: boolean;
  readonly engines: Engines;
  readonly #readOnly: boolean;

  constructor(
    path: string | undefined,
    model: string | undefined,
    loading: Loading & { readOnly?: boolean; meaning?: boolean } = {},
  ) {
    this.#readOnly = loading.readOnly ?? false;
    this.#meaning = loading.meaning ?? process.env["MASREAD_MEANING"] !== "off";
    this.download = loading.download ?? true;
    this.engines = new Engines(loading);
    this.path = resolve(path ?? locateStore());
    const chosen = model ?? (process.env["MASREAD_MODEL"] || undefined);
    this.#model = chosen === undefined ? undefined : canonicalModel(chosen);
  }

  get exists(): boolean {
    return storeExists(this.path);
  }

  /** Whether the open store is no longer the one at the path, as after another process's `join`. */
  get displaced(): boolean {
    return this.#opened?.store.db.displaced ?? false;
  }

  /** The folder that files are named from. */
  get root(): string {
    return realPath(dirname(this.path));
  }

  /** Throws `NO_STORE` if there is none. */
  get store(): Store {
    return this.#open().store;
  }

  /** Why the store does not open, if it does not. */
  tryOpening(): unknown {
    try {
      this.#open();
      return undefined;
    } catch (error) {
      return error;
    }
  }

  get tagger(): Tagger {
    return this.#open().tagger;
  }

  /** The store, which is made if there is none. */
  create(founding: Founding = {}): Store {
    const mistyped = this.#model && isAbsolute(this.#model) && !existsSync(this.#model);
    return this.#open({ model: (!mistyped && this.#model) || DEFAULT_MODEL, ...founding }).store;
  }

  refuseIfReadOnly(): void {
    if (this.#readOnly) throw new MasreadError("READ_ONLY", "This memory was opened read-only, so it cannot write.");
  }

  /** The store, for a write. It is made if there is none. */
  writable(): Store {
    this.refuseIfReadOnly();
    const store = this.create();
    if (store.readOnly)
      throw new MasreadError("READ_ONLY", "This replica joined with a read-only invite, so it cannot write.");
    return store;
  }

  /** It is opened again at its next use. */
  closeStore(): void {
    this.#opened?.store.close();
    this.#opened = undefined;
  }

  #open(founding?: Founding): { store: Store; tagger: Tagger } {
    if (!this.#opened) {
      const store = openStore(this.path, founding);
      store.forReading = this.#readOnly;
      this.#opened = { store, tagger: new Tagger(store.keys) };
    }
    return this.#opened;
  }

  /** Whether both this handle and its store use vectors. */
  get meaning(): boolean {
    return this.#meaning && (!this.exists || this.store.meaning);
  }

  /** The model that this handle was opened with, if any. */
  get chosenModel(): string | undefined {
    return this.#model;
  }

  get model(): string {
    return this.#model ?? this.store.settings.get("model") ?? DEFAULT_MODEL;
  }

  /** Makes `model` the store's own, for this handle too. */
  chooseModel(model: string): void {
    this.store.settings.update({ model });
    this.#model = undefined;
  }

  engine(options: CallOptions): Promise<Engine> {
    return this.engines.get(this.model, options);
  }

  async close(): Promise<void> {
    this.closeStore();
    await this.engines.close();
  }
}
