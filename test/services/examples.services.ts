import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { MODEL, runNode, tempFolder, tempMemory } from "../fixtures.ts";
import { overHttp } from "./masread.ts";

const example = (name: string) => fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));

test("two agents share a memory through a relay", async () => {
  expect(await runNode([example("two-agents.mjs")], { env: { MASREAD_MODEL: MODEL } })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/offline: .*7.* \(says monitor\)\nThe monitor learns: Pump 7 is repaired/),
  });
});

test("a LangGraph.js agent uses the tools over MCP", async () => {
  const memory = await tempMemory();
  expect(await runNode([example("langgraph.mjs"), memory.path])).toMatchObject({
    code: 0,
    stdout: "From memory: The release is on 14 March.\n",
  });
  expect((await memory.list()).notes).toMatchObject([{ subject: "Release", writer: "assistant" }]);
});

test("Python calls the JSON API", async () => {
  const { url, tokenFile } = await overHttp(join(tempFolder(), "memory"), ["--model", MODEL, "--deadline", "4m"]);
  const { stdout } = await promisify(execFile)("python3", [example("agent.py"), tokenFile, new URL(url).port]);
  expect(stdout).toMatch(/9027.* \['python-agent'\]/);
});
