import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import type { Store } from "../../store/index.ts";
import { relayContract } from "./contract.ts";
import { bytesUnder, folder } from "./world.ts";

describe("a relay on SQLite and files", () => {
  relayContract(async () => {
    const data = folder();
    const pathOf = (store: Store, hash: string) => join(data, "blocks", store.keys.id, hash.slice(0, 2), hash);
    return {
      options: { data },
      blob: async (store, hash) => (existsSync(pathOf(store, hash)) ? readFileSync(pathOf(store, hash)) : undefined),
      tamper: async (store, hash, bytes) =>
        bytes ? writeFileSync(pathOf(store, hash), bytes) : rmSync(pathOf(store, hash)),
      holds: async (bytes) => bytesUnder(data).includes(Buffer.from(bytes.subarray(0, 32))),
      async backUp() {
        const [database, copy] = [join(data, "relay.db"), join(folder(), "relay.db")];
        copyFileSync(database, copy);
        return async () => copyFileSync(copy, database);
      },
    };
  });
});
