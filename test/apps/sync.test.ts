import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { BUILT_CLI, commandIn, tempFolder } from "../fixtures.ts";

/** A command that keeps running, and its lines of JSON. */
function start(cwd: string, ...args: string[]) {
  const child = spawn(process.execPath, [BUILT_CLI, ...args, "--json"], {
    cwd,
    env: { ...process.env, MASREAD_TOKEN: "" },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    next: async () => JSON.parse((await lines.next()).value),
    stop: async () => (child.kill("SIGTERM"), (await once(child, "exit"))[0]),
  };
}

test("two folders share notes through a relay, by the commands in the guide", async () => {
  const relay = start(tempFolder(), "relay", "--port", "0", "--data", "data");
  const { url, tokenFile } = await relay.next();
  const [firstFolder, secondFolder] = [tempFolder(), tempFolder()];
  const first = commandIn(firstFolder, { MASREAD_TOKEN: readFileSync(tokenFile, "utf8") });
  const second = commandIn(secondFolder, { MASREAD_TOKEN: "" });
  await first("add", "Pump 7 is offline.", "--defer");
  expect((await first("sync", url, "--create")).stdout).toMatch(/^Sent 1 fragment and 0 blocks/);
  expect((await second.piped((await first("invite")).stdout, "join", "-")).stdout).toContain("with 1 note.");

  const watcher = start(secondFolder, "sync", "--watch");
  await watcher.next();
  await first("add", "Pump 8 is new.", "--defer");
  const { digest } = await first.json("sync");
  expect(await watcher.next()).toMatchObject({ received: { fragments: 1 }, digest });
  expect([await watcher.stop(), await relay.stop()]).toEqual([0, 0]);
  expect(await first("sync")).toMatchObject({ code: 1, stderr: expect.stringContaining(url) });
});
