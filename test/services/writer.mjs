// Writes and syncs until it is killed, and prints each acknowledgement at once.
import { randomBytes, randomUUID } from "node:crypto";
import { writeSync } from "node:fs";
import { addNote } from "../../dist/bench/sync-notes.js";
import { openStore } from "../../dist/store/index.js";
import { syncOnce } from "../../dist/sync/index.js";

const { path, url } = JSON.parse(process.argv[2]);
const store = openStore(path);
for (;;) {
  const note = await addNote(store, `Reading ${randomUUID()}.`, randomBytes(100_000));
  writeSync(1, `written ${note}\n`);
  await syncOnce(store, { url });
  writeSync(1, `synced ${note}\n`);
}
