// Runs before `npm start`, `npm test` and `npm run bench`, so that each works on a fresh clone.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// npm writes this file at the end of a whole install. `npm ci` builds too, through the `prepare` script.
const installed = changed("node_modules/.package-lock.json") >= changed("package-lock.json");
const command = installed ? "npm run --silent build" : "npm ci --include=dev";
if (!installed) console.error("Installing the dependencies. Where SQLite has to be compiled, this takes two minutes.");
process.exitCode = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] }).status ?? 1;
