import { damaged } from "../errors.ts";
import type { Database } from "./database.ts";
import type { FragmentId } from "./ids.ts";

/** What a replica remembers about itself. None of it replicates. */
export interface SettingValues {
  /** The id of the key that the store was made with. */
  keyId: string;
  indexVersion: number;
  latentOnly: boolean;
  meaning: boolean;
  model: string;
  /** The bytes that block files may take. */
  diskBudget: number;
  /** The relay that this replica syncs with. `insecure` allows plain HTTP off loopback. */
  remote: { url: string; sealedToken: string; role: "owner" | "write" | "read"; insecure: boolean };
  /** How far into the relay's log this replica has read. */
  pulled: number;
  /** Whether a purge has committed, and what it deleted may still be in the log or in files. */
  unerased: boolean;
  /** The fragments whose payload a repair found nowhere. */
  lost: FragmentId[];
}

export class Settings {
  readonly #db: Database;
  readonly #onUpdate: ((names: string[]) => void) | undefined;

  /** `onUpdate` runs within the transaction. */
  constructor(db: Database, onUpdate?: (names: string[]) => void) {
    this.#db = db;
    this.#onUpdate = onUpdate;
  }

  get<Name extends keyof SettingValues>(name: Name): SettingValues[Name] | undefined {
    const json = this.#db.value<string>("SELECT value FROM settings WHERE name = ?", name);
    try {
      return json === undefined ? undefined : (JSON.parse(json) as SettingValues[Name]);
    } catch (cause) {
      throw damaged(`The setting ${name} is damaged.`, cause);
    }
  }

  /** Values that are `undefined` stay as they are. */
  update(values: Partial<SettingValues>): void {
    this.#db.write(() => {
      for (const [name, value] of Object.entries(values)) {
        if (value !== undefined) this.#db.run("REPLACE INTO settings VALUES (?, ?)", name, JSON.stringify(value));
      }
      this.#onUpdate?.(Object.keys(values));
    });
  }
}
