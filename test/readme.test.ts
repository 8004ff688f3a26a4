/**
 * Runs the README's `sh` and `ts` blocks as they stand, in order, in one folder that has a copy of docs/.
 * A line `<!-- not run: REASON -->` above a block leaves it out. Each `# => TEXT` or `// => TEXT` in a block is
 * text that it must print, in that order.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, openSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, onTestFinished, test } from "vitest";
import { unlessRefused } from "../errors.ts";
import { cacheFolder } from "../model/index.ts";
import { BUILT_CLI, MODEL, PROJECT, tempFolder } from "./fixtures.ts";

const COMPILE = `"${join(PROJECT, "node_modules/.bin/tsc")}" --strict --skipLibCheck --module nodenext --types node`;

function examplesIn(markdown: string) {
  return new MarkdownIt({ html: true }).parse(markdown, {}).flatMap(({ type, info, content, map }, i, tokens) => {
    const language = /^(?:sh|bash|shell)$/.test(info) ? "sh" : /^(?:ts|typescript)$/.test(info) && "ts";
    if (type !== "fence" || !language || /^<!-- not run: \S/.test(tokens[i - 1]?.content ?? "")) return [];
    const printed = [...content.matchAll(/(?:#|\/\/) => (.+)/g)].map((match) => match[1]!);
    return [{ line: map![0] + 1, language, content, printed }];
  });
}

/** A project that has masread installed. */
function readersFolder() {
  const folder = tempFolder({ "package.json": '{ "type": "module" }' });
  cpSync(join(PROJECT, "docs"), join(folder, "docs"), { recursive: true });
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(PROJECT, join(folder, "node_modules/masread"));
  symlinkSync(join(PROJECT, "node_modules/@types"), join(folder, "node_modules/@types"));
  const script = `#!/bin/sh\nexec "${process.execPath}" "${BUILT_CLI}" "$@"\n`;
  writeFileSync(join(folder, "node_modules/.bin/masread"), script, { mode: 0o755 });
  return folder;
}

/** What it starts in the background, such as a relay, runs until the end of the test. */
async function runShell(script: string, cwd: string) {
  const logs = ["stdout", "stderr"].map((name) => join(tempFolder(), name));
  const PATH = join(cwd, "node_modules/.bin") + delimiter + process.env["PATH"];
  const shell = spawn("bash", ["-e", "-o", "pipefail", "-c", script], {
    cwd,
    detached: true,
    stdio: ["ignore", ...logs.map((log) => openSync(log, "w"))],
    // An example's `~` is the test's folder, and its model is the small one. Routing is as a reader gets it.
    env: { ...process.env, PATH, HOME: cwd, MASREAD_CACHE: cacheFolder(), MASREAD_MODEL: MODEL, MASREAD_MEANING: "" },
  });
  onTestFinished(() => unlessRefused(() => process.kill(-shell.pid!, "SIGKILL")));
  const [code] = await once(shell, "exit");
  const [stdout, stderr] = logs.map((log) => readFileSync(log, "utf8"));
  return { code, stdout: stdout!, stderr };
}

test.skipIf(process.platform === "win32")("the README's examples run, and print what they say", async () => {
  const examples = examplesIn(readFileSync(join(PROJECT, "README.md"), "utf8"));
  const checked = examples.filter(({ printed }) => printed.length > 0);
  expect(new Set(checked.map(({ language }) => language))).toEqual(new Set(["sh", "ts"]));
  const folder = readersFolder();
  for (const { line, language, content, printed } of examples) {
    if (language === "ts") writeFileSync(join(folder, "example.ts"), content);
    const script = language === "ts" ? `${COMPILE} example.ts\n"${process.execPath}" example.js` : content;
    const { code, stdout, stderr } = await runShell(script, folder);
    const inOrder = new RegExp(printed.map((text) => text.replace(/\W/g, "\\$&")).join(".*"), "s");
    const failure =
      code === 0 && inOrder.test(stdout) ? "" : `README.md:${line} ended with ${code}:\n${stdout}${stderr}`;
    expect(failure).toBe("");
  }
});
