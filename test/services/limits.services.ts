import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { folder } from "../sync/world.ts";

const HEAP_MB = 400;
/** For all inputs together. The system ends the process past it, however busy the machine is. */
const CPU_SECONDS = 40;

test("under a cap on memory and time, input at each limit is taken, and input past it is refused", async () => {
  const script = fileURLToPath(new URL("limits.mjs", import.meta.url));
  const node = [process.execPath, `--max-old-space-size=${HEAP_MB}`, script, folder()];
  const { stdout } = await promisify(execFile)("sh", ["-c", `ulimit -t ${CPU_SECONDS} && exec "$@"`, "sh", ...node]);
  const { outcomes, ok, megabytes, slowest } = JSON.parse(stdout);
  console.log(`Peak ${megabytes} MB. The slowest was ${slowest.name}, in ${slowest.seconds} s of CPU.`);
  expect([ok, megabytes < 1000]).toEqual([true, true]);
  expect(outcomes).toEqual({
    "LIMITS.labelBytes": "taken, then LIMIT_EXCEEDED",
    "LIMITS.routeByBytes": "taken, then LIMIT_EXCEEDED",
    "LIMITS.questionBytes": "taken, then LIMIT_EXCEEDED",
    "LIMITS.routedNotes": "taken, then INVALID_INPUT",
    "LIMITS.headerBytes": "taken, then LIMIT_EXCEEDED",
    "LIMITS.payloadBytes": "taken, then LIMIT_EXCEEDED",
    "LIMITS.blockBytes": "taken, then LIMIT_EXCEEDED",
    "STATE_LIMITS.digits": "taken, then INVALID_INPUT",
    "STATE_LIMITS.nameLength": "taken, then INVALID_INPUT",
    "STATE_LIMITS.textLength": "taken, then INVALID_INPUT",
    "SKETCH_LIMITS.maxRegisters": "taken, then INVALID_INPUT",
    "RELAY_LIMITS.messageBytes": "taken, then 413",
    "RELAY_LIMITS.socketMessageBytes": "taken, then 1009",
    "MESSAGE_LIMITS.values": "taken, then 400",
    "MESSAGE_LIMITS.depth": "taken, then 400",
    "a text": "LIMIT_EXCEEDED",
    "too few registers": "INVALID_INPUT",
    "a message of empty maps": "400",
    "as many wrong values as a message may have": "400",
    "a message of nested arrays": "400",
    "a silent connection": "closed",
    "an invite of 64 MB": "INVALID_INPUT",
    "a bundle's record of 4 GB": "DAMAGED",
    "an exercise's file": "LIMIT_EXCEEDED",
    "an exercise's logs": "INVALID_INPUT",
    "an exercise's generated logs": "INVALID_INPUT",
    "an exercise's writers": "INVALID_INPUT",
    "an exercise's contamination": "INVALID_INPUT",
  });
});
