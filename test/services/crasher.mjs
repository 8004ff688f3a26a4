// Runs one operation, and kills itself at a given step: before a change to a file, or on either side of a commit.
import Sqlite from "better-sqlite3";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { operation, path, inputs, step } = JSON.parse(process.argv[2]);
const { OPERATIONS } = await import("./operations.mjs");
let steps = 0;
const pass = () => steps++ === step && process.kill(process.pid, "SIGKILL");

for (const [owner, names] of [
  [fs, ["appendFileSync", "fsyncSync", "renameSync", "rmSync", "write", "writeSync", "writeFileSync"]],
  [fs.promises, ["rename", "rm", "writeFile"]],
]) {
  for (const name of names) {
    const change = owner[name];
    owner[name] = (...values) => (pass(), change(...values));
  }
}
syncBuiltinESMExports();

// oxlint-disable-next-line typescript/unbound-method
const { transaction } = Sqlite.prototype;
Sqlite.prototype.transaction = function (work) {
  // A temporary database leaves nothing behind.
  if (this.name === "") return transaction.call(this, work);
  const [reading, committing] = [work, () => [work(), pass()][0]].map((body) => transaction.call(this, body));
  return { deferred: () => reading.deferred(), immediate: () => [committing.immediate(), pass()][0] };
};

await OPERATIONS[operation](path, inputs);
process.disconnect();
