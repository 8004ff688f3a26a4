/** `npm run bench [-- NAME] [options]`: one benchmark or all, each in its own process, one after another. */
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const BENCHMARKS = [
  "routing",
  "scale",
  "add",
  "precision",
  "ask",
  "agents",
  "abstain",
  "babi",
  "paper",
  "cold",
  "sync-blocks",
  "sync-scale",
  "sync-live",
  "sketch-accuracy",
  "sketch-speed",
  "readouts",
  "statebench",
  "nab",
  "sense-scale",
  "file-limits",
  "replay",
  "tenfold",
];

const [first, ...rest] = process.argv.slice(2);
const named = first !== undefined && !first.startsWith("-");
if (named && !BENCHMARKS.includes(first)) {
  console.error(`There is no benchmark "${first}". There are: ${BENCHMARKS.join(", ")}.`);
  process.exit(2);
}
for (const name of named ? [first] : BENCHMARKS) {
  const script = fileURLToPath(new URL(`${name}.js`, import.meta.url));
  const { status } = spawnSync(process.execPath, [script, ...(named ? rest : process.argv.slice(2))], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
