import { codeOf } from "../errors.ts";

/** Signal 0 only asks, on Windows too. Another user's process refuses it. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
